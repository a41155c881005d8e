<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>rar</id>
  <formats><format>rar</format></formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>${project.build.directory}/ra.xml</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
    <file>
      <source>${notices.file}</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
    <file><source>${project.build.directory}/microraft-with-logging.jar</source></file>
  </files>
  <dependencySets>
    <dependencySet>
      <scope>runtime</scope>
      <excludes><exclude>io.microraft:*</exclude><exclude>org.slf4j:*</exclude></excludes>
    </dependencySet>
  </dependencySets>
</assembly>
