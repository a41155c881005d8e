<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.leveret</groupId>
    <artifactId>leveret-parent</artifactId>
    <version>1.0.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>leveret-jms-client</artifactId>
  <name>Leveret JMS client</name>
  <description>The JMS provider and its AMQP transport in one jar, without the broker.</description>

  <dependencies>
    <dependency>
      <groupId>io.leveret</groupId>
      <artifactId>leveret-jms</artifactId>
      <version>${project.version}</version>
      <!-- The jar holds what it needs of this, so its users get none of the broker. -->
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>jakarta.jms</groupId>
      <artifactId>jakarta.jms-api</artifactId>
      <version>3.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>leveret-jms-client</finalName>
    <plugins>
      <plugin>
        <!-- An empty jar, which the shade plugin fills. -->
        <artifactId>maven-source-plugin</artifactId>
        <configuration><forceCreation>true</forceCreation></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <sourcepath>${project.basedir}/../src/main/java</sourcepath>
          <!-- The public API, as docs/embedding.md lists it. -->
          <sourceFileIncludes>
            <include>**/LeveretConnectionFactory.java</include>
            <include>**/RemoteConnectionFactory.java</include>
            <include>**/LeveretInitialContextFactory.java</include>
            <include>**/LeveretQueue.java</include>
            <include>**/LeveretTopic.java</include>
          </sourceFileIncludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration><forceCreation>true</forceCreation></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <createSourcesJar>true</createSourcesJar>
              <artifactSet>
                <includes>
                  <include>io.leveret:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>io.leveret:*</artifact>
                  <includes>
                    <include>io/leveret/jms/**</include>
                    <include>io/leveret/broker/message/**</include>
                    <include>io/leveret/broker/remote/**</include>
                    <include>io/leveret/broker/selector/**</include>
                    <include>io/leveret/broker/session/**</include>
                    <include>io/leveret/broker/util/Spinner.class</include>
                    <include>io/leveret/broker/amqp/wire/Frames.class</include>
                    <include>io/leveret/broker/amqp/wire/JmsFields*</include>
                    <include>io/leveret/broker/amqp/wire/Method.class</include>
                  </includes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
