<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>ear</id>
  <formats><format>ear</format></formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file><source>${project.build.directory}/leveret-example.war</source></file>
    <file><source>${project.basedir}/../adapter/target/leveret.rar</source></file>
  </files>
</assembly>
