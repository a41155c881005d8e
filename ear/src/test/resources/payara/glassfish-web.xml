<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE glassfish-web-app PUBLIC "-//GlassFish.org//DTD GlassFish Application Server 3.1 Servlet 3.0//EN" "http://glassfish.org/dtds/glassfish-web-app_3_0-1.dtd">
<glassfish-web-app>
  <resource-ref>
    <res-ref-name>jms/till</res-ref-name>
    <jndi-name>jms/leveret</jndi-name>
    <default-resource-principal>
      <name>till</name>
      <password>carrot</password>
    </default-resource-principal>
  </resource-ref>
</glassfish-web-app>
