<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.leveret</groupId>
    <artifactId>leveret-parent</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>leveret-junit</artifactId>
  <name>Leveret JUnit extension</name>
  <description>A broker for JUnit 5 tests, in one jar with all that it needs.</description>

  <dependencies>
    <dependency>
      <groupId>io.leveret</groupId>
      <artifactId>leveret-broker</artifactId>
      <!-- The jar holds it, so its users get no dependency. -->
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>1.7.36</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.rabbitmq</groupId>
      <artifactId>amqp-client</artifactId>
      <scope>test</scope>
      <exclusions><exclusion><groupId>io.netty</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId></plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <sourceFileIncludes>
            <include>**/Leveret*.java</include>
            <include>**/TestBroker.java</include>
          </sourceFileIncludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration><forceCreation>true</forceCreation></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <!-- A container asks nothing of the class path, so neither may this. Spring Boot 3,
                   for one, would put its Netty 4.1 in place of ours. -->
              <relocations>
                <relocation><pattern>io.netty</pattern><shadedPattern>io.leveret.shaded.io.netty</shadedPattern></relocation>
                <relocation><pattern>io.microraft</pattern><shadedPattern>io.leveret.shaded.microraft</shadedPattern></relocation>
                <relocation><pattern>io.prometheus</pattern><shadedPattern>io.leveret.shaded.prometheus</shadedPattern></relocation>
                <relocation><pattern>com.fasterxml.jackson</pattern><shadedPattern>io.leveret.shaded.jackson</shadedPattern></relocation>
                <relocation><pattern>org.slf4j</pattern><shadedPattern>io.leveret.shaded.slf4j</shadedPattern></relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <includes><include>io/**</include><include>org/**</include><include>com/**</include></includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/THIRD-PARTY-NOTICES.txt</resource>
                  <file>${notices.file}</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=${project.build.directory}</argLine>
          <classpathDependencyExcludes>io.leveret:leveret-broker</classpathDependencyExcludes>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
        </configuration>
        <executions>
          <execution>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
