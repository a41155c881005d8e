<?xml version="1.0" encoding="UTF-8"?>
<arquillian xmlns="http://jboss.org/schema/arquillian">
  <container qualifier="payara-micro" default="true">
    <configuration>
      <property name="microJar">target/payara-micro.jar</property>
      <property name="randomHttpPort">false</property>
      <property name="autoBindHttp">false</property>
      <!-- False would pass the nocluster option, which starts the data grid despite nohazelcast. -->
      <property name="clusterEnabled">true</property>
      <property name="startupTimeoutInSeconds">240</property>
      <property name="cmdOptions">-Xmx512m -XX:TieredStopAtLevel=1 -Dcom.sun.enterprise.connectors.inbound.ramid=leveret -Xbootclasspath/a:../server-config/payara-micro/services -Dleveret.rar=../adapter/target/leveret.rar -Dleveret.management.port=0 -Dleveret.amqp.port=${it.amqp.port} -Dleveret.management.port=0 -Dleveret.data.dir=target/it-data/${it.amqp.port}/data</property>
      <property name="extraMicroOptions">--port ${it.http.port} --nohazelcast --disablephonehome --prebootcommandfile ../server-config/payara-micro/pre-boot.asadmin --postbootcommandfile ../server-config/payara-micro/post-boot.asadmin --addlibs ../server-config/target/leveret-server.jar</property>
    </configuration>
  </container>
  <container qualifier="run"/>
</arquillian>
