<?xml version="1.0" encoding="UTF-8"?>
<jboss-web>
  <resource-ref>
    <res-ref-name>jms/till</res-ref-name>
    <jndi-name>java:/jms/till</jndi-name>
  </resource-ref>
</jboss-web>
