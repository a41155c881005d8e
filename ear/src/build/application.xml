<?xml version="1.0" encoding="UTF-8"?>
<application xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
             xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/application_10.xsd"
             version="10">
  <module><connector>leveret.rar</connector></module>
  <module>
    <web>
      <web-uri>leveret-example.war</web-uri>
      <context-root>leveret-example</context-root>
    </web>
  </module>
</application>
