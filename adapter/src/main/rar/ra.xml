<?xml version="1.0" encoding="UTF-8"?>
<connector xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/connector_2_1.xsd"
           version="2.1" metadata-complete="true">
  <display-name>Leveret</display-name>
  <vendor-name>Leveret</vendor-name>
  <eis-type>AMQP 0-9-1 message broker</eis-type>
  <resourceadapter-version>1.0</resourceadapter-version>
  <resourceadapter>
    <resourceadapter-class>io.leveret.adapter.LeveretResourceAdapter</resourceadapter-class>
    <!-- The build puts a config-property for each setting here. -->
    <outbound-resourceadapter>
      <connection-definition>
        <managedconnectionfactory-class>io.leveret.adapter.outbound.LeveretManagedConnectionFactory</managedconnectionfactory-class>
        <!-- The build puts the factory's config properties here. -->
        <connectionfactory-interface>jakarta.jms.ConnectionFactory</connectionfactory-interface>
        <connectionfactory-impl-class>io.leveret.adapter.outbound.PooledConnectionFactory</connectionfactory-impl-class>
        <connection-interface>jakarta.jms.Connection</connection-interface>
        <connection-impl-class>io.leveret.jms.JmsConnection</connection-impl-class>
      </connection-definition>
      <connection-definition>
        <managedconnectionfactory-class>io.leveret.adapter.outbound.LeveretManagedConnectionFactory</managedconnectionfactory-class>
        <!-- The build puts the factory's config properties here. -->
        <connectionfactory-interface>jakarta.jms.QueueConnectionFactory</connectionfactory-interface>
        <connectionfactory-impl-class>io.leveret.adapter.outbound.PooledConnectionFactory</connectionfactory-impl-class>
        <connection-interface>jakarta.jms.QueueConnection</connection-interface>
        <connection-impl-class>io.leveret.jms.JmsConnection</connection-impl-class>
      </connection-definition>
      <connection-definition>
        <managedconnectionfactory-class>io.leveret.adapter.outbound.LeveretManagedConnectionFactory</managedconnectionfactory-class>
        <!-- The build puts the factory's config properties here. -->
        <connectionfactory-interface>jakarta.jms.TopicConnectionFactory</connectionfactory-interface>
        <connectionfactory-impl-class>io.leveret.adapter.outbound.PooledConnectionFactory</connectionfactory-impl-class>
        <connection-interface>jakarta.jms.TopicConnection</connection-interface>
        <connection-impl-class>io.leveret.jms.JmsConnection</connection-impl-class>
      </connection-definition>
      <transaction-support>XATransaction</transaction-support>
      <authentication-mechanism>
        <authentication-mechanism-type>BasicPassword</authentication-mechanism-type>
        <credential-interface>jakarta.resource.spi.security.PasswordCredential</credential-interface>
      </authentication-mechanism>
      <reauthentication-support>false</reauthentication-support>
    </outbound-resourceadapter>
    <inbound-resourceadapter>
      <messageadapter>
        <messagelistener>
          <messagelistener-type>jakarta.jms.MessageListener</messagelistener-type>
          <activationspec>
            <activationspec-class>io.leveret.adapter.inflow.LeveretActivationSpec</activationspec-class>
          </activationspec>
        </messagelistener>
      </messageadapter>
    </inbound-resourceadapter>
    <adminobject>
      <adminobject-interface>jakarta.jms.Queue</adminobject-interface>
      <adminobject-class>io.leveret.jms.destination.LeveretQueue</adminobject-class>
      <config-property>
        <config-property-name>name</config-property-name>
        <config-property-type>java.lang.String</config-property-type>
      </config-property>
    </adminobject>
    <adminobject>
      <adminobject-interface>jakarta.jms.Topic</adminobject-interface>
      <adminobject-class>io.leveret.jms.destination.LeveretTopic</adminobject-class>
      <config-property>
        <config-property-name>name</config-property-name>
        <config-property-type>java.lang.String</config-property-type>
      </config-property>
    </adminobject>
  </resourceadapter>
</connector>
