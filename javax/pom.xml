<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.leveret</groupId>
    <artifactId>leveret-parent</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>leveret-jms-client-javax</artifactId>
  <name>Leveret for Java EE 8</name>
  <description>The client, the RAR and the server add-on, with javax in place of jakarta.</description>

  <dependencies>
    <dependency>
      <groupId>jakarta.jms</groupId>
      <artifactId>jakarta.jms-api</artifactId>
      <!-- This version has the package javax.jms. -->
      <version>2.0.3</version>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-api</artifactId>
      <version>8.0.0</version>
      <scope>test</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>

    <!-- These only order the build. The tests run without them. -->
    <dependency>
      <groupId>io.leveret</groupId>
      <artifactId>leveret-adapter</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.leveret</groupId>
      <artifactId>leveret-jms-client</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.leveret</groupId>
      <artifactId>leveret-server</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>leveret-jms-client-javax</finalName>
    <plugins>
      <plugin>
        <groupId>org.eclipse.transformer</groupId>
        <artifactId>transformer-maven-plugin</artifactId>
        <version>1.0.0</version>
        <extensions>true</extensions>
        <configuration>
          <artifact>
            <groupId>io.leveret</groupId>
            <version>${project.version}</version>
          </artifact>
          <rules>
            <renames><rename>${project.basedir}/src/build/renames.properties</rename></renames>
            <texts><text>${project.basedir}/src/build/texts.properties</text></texts>
          </rules>
        </configuration>
        <executions>
          <execution>
            <id>client</id>
            <goals><goal>jar</goal></goals>
            <configuration>
              <artifact><artifactId>leveret-jms-client</artifactId></artifact>
            </configuration>
          </execution>
          <execution>
            <id>rar</id>
            <goals><goal>jar</goal></goals>
            <configuration>
              <artifact><artifactId>leveret-adapter</artifactId><type>rar</type></artifact>
              <baseName>leveret-javax</baseName>
              <type>rar</type>
              <attach>false</attach>
            </configuration>
          </execution>
          <execution>
            <id>add-on</id>
            <goals><goal>jar</goal></goals>
            <configuration>
              <artifact><artifactId>leveret-server</artifactId></artifact>
              <baseName>leveret-server-javax</baseName>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration><classpathDependencyExcludes>io.leveret:*</classpathDependencyExcludes></configuration>
        <executions>
          <execution>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
