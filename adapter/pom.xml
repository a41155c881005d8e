<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.leveret</groupId>
    <artifactId>leveret-parent</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>leveret-adapter</artifactId>
  <name>Leveret resource adapter</name>
  <description>The Jakarta Connectors adapter, packed as leveret.rar.</description>

  <dependencies>
    <dependency>
      <groupId>io.leveret</groupId>
      <artifactId>leveret-jms</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>1.7.36</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>jakarta.jms</groupId>
      <artifactId>jakarta.jms-api</artifactId>
      <version>3.1.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.resource</groupId>
      <artifactId>jakarta.resource-api</artifactId>
      <version>2.1.0</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin><artifactId>maven-source-plugin</artifactId></plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>generate-setting-properties</id>
            <phase>generate-sources</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <classpathScope>compile</classpathScope>
              <arguments>
                <argument>-cp</argument>
                <classpath/>
                <argument>src/build/GenerateSettings.java</argument>
                <argument>src/main/rar</argument>
                <argument>${project.build.directory}</argument>
              </arguments>
              <sourceRoot>${project.build.directory}/generated-sources/settings</sourceRoot>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- MicroRaft gets an SLF4J of its own. A server's copy would shadow a plain one, and on
             Payara a plain one would shadow the applications'. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/microraft-with-logging.jar</outputFile>
              <artifactSet>
                <includes><include>io.microraft:*</include><include>org.slf4j:*</include></includes>
                <excludes><exclude>io.leveret:*</exclude></excludes>
              </artifactSet>
              <filters>
                <filter><artifact>*:*</artifact><includes><include>**/*.class</include></includes></filter>
              </filters>
              <relocations>
                <relocation><pattern>org.slf4j</pattern><shadedPattern>io.leveret.shaded.slf4j</shadedPattern></relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>single</goal></goals>
            <configuration>
              <descriptors><descriptor>src/build/rar.xml</descriptor></descriptors>
              <finalName>leveret</finalName>
              <appendAssemblyId>false</appendAssemblyId>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
