<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.leveret</groupId>
    <artifactId>leveret-parent</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>leveret-bench</artifactId>
  <name>Leveret benchmarks</name>
  <description>Load generators. They share no code with the broker, and treat every broker alike.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <build>
    <finalName>leveret-bench</finalName>
  </build>
</project>
