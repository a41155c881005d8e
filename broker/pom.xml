<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.leveret</groupId>
    <artifactId>leveret-parent</artifactId>
    <version>1.0.0-SNAPSHOT</version>
  </parent>
  <artifactId>leveret-broker</artifactId>
  <name>Leveret broker</name>
  <description>The engine, the journal and the AMQP 0-9-1 listener.</description>

  <dependencies>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-all</artifactId>
      <!-- Whatever stays is packed into the RAR and the standalone jar. -->
      <exclusions>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-classes-quic</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-compression</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-dns</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-haproxy</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http2</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http3</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-marshalling</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-memcache</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-mqtt</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-native-quic</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-protobuf</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-redis</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-smtp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-socks</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-stomp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-xml</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-handler-proxy</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-handler-ssl-ocsp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-classes-macos</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-native-macos</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-classes-io_uring</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-classes-kqueue</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-native-io_uring</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-native-kqueue</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-rxtx</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-sctp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-udt</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.artemis</groupId>
      <artifactId>artemis-selector</artifactId>
      <version>2.57.0</version>
      <!-- Selectors need one string class of artemis-commons. The rest serves XPATH, which is refused. -->
      <exclusions>
        <exclusion><groupId>commons-beanutils</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.slf4j</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
      <!-- For the standalone jar alone: it stays out of the RAR. -->
      <optional>true</optional>
    </dependency>

    <dependency>
      <groupId>com.rabbitmq</groupId>
      <artifactId>amqp-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Djava.util.logging.config.file=src/test/resources/logging.properties</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <outputFile>${project.build.directory}/leveret-broker.jar</outputFile>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/DEPENDENCIES</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.leveret.broker.Main</mainClass>
                  <manifestEntries>
                    <Multi-Release>true</Multi-Release>
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
