package io.leveret.adapter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.adapter.outbound.LeveretManagedConnectionFactory;
import io.leveret.broker.settings.Setting;
import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.security.PasswordCredential;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class AdapterTest {
  private final Queue queue = new LeveretQueue("q");
  private Path data;
  private Container server;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    data = folder;
    server = new Container(data);
    server.start();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void everySettingIsAConfigProperty() throws Exception {
    List<String> names = Setting.all().stream().map(Setting::configProperty).toList();

    assertThat(Introspector.getBeanInfo(LeveretResourceAdapter.class).getPropertyDescriptors())
        .extracting(PropertyDescriptor::getName)
        .containsAll(names);
    assertThat(Path.of("target/ra.xml")).content().contains(names);
  }

  @Test
  void aStopFreesThePortAndTheStoreForTheNextStart() throws Exception {
    server.adapter.stop();
    int port;
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = taken.getLocalPort();
      server.adapter.setAmqpPort(Integer.toString(port));
      assertThatThrownBy(server::start)
          .hasMessageContainingAll(Integer.toString(port), "LEVERET_AMQP_PORT");
    }
    server.start();
    server.jms().createProducer().send(queue, "kept");
    server.adapter.stop();
    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
    server.start();

    assertThat(server.jms().createConsumer(queue).receiveBodyNoWait(String.class))
        .isEqualTo("kept");
  }

  @Test
  void anInstanceWithoutPropertiesSharesTheRunningBrokerAndKeepsItUp() throws Exception {
    try (Container second = new Container(data)) {
      second.adapter.setDataDir(null);
      second.adapter.setAmqpPort("");
      second.adapter.setManagementPort("");
      second.start();
      server
          .jms()
          .createProducer()
          .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
          .send(queue, "shared");
      server.adapter.stop();

      assertThat(second.jms().createConsumer(queue).receiveBodyNoWait(String.class))
          .isEqualTo("shared");
    }
  }

  @Test
  void recoveryAnswersOnlyOnceTheStoreIsOpen() throws Exception {
    server.prepareASend(queue);
    server.adapter.stop();

    assertThatThrownBy(() -> server.adapter.getXAResources(null))
        .isInstanceOf(UnavailableException.class);
    server.start();
    assertThat(server.adapter.getXAResources(null)[0].recover(XAResource.TMSTARTRSCAN))
        .extracting(Xid::getFormatId)
        .containsExactly(7);
  }

  @Test
  void aPooledConnectionIsCleanAfterAFailedTransactionAndEvictedAfterARestart() throws Exception {
    LeveretManagedConnectionFactory factory = server.managedFactory();
    ManagedConnection pooled = factory.createManagedConnection(null, null);
    Xid xid = new Container.TestXid(1);
    pooled.getXAResource().start(xid, XAResource.TMNOFLAGS);
    server.over(pooled).createProducer().send(queue, "undone");
    pooled.getXAResource().rollback(xid);
    pooled.cleanup();
    server.over(pooled).createProducer().send(queue, "clean");

    assertThat(server.jms().createConsumer(queue).receiveBodyNoWait(String.class))
        .isEqualTo("clean");
    assertThat(factory.matchManagedConnections(Set.of(pooled), null, null)).isSameAs(pooled);
    server.adapter.stop();
    server.start();
    assertThat(factory.matchManagedConnections(Set.of(pooled), null, null)).isNull();
    assertThat(factory.getInvalidConnections(Set.of(pooled))).containsExactly(pooled);
    pooled.destroy();
  }

  @Test
  void aFactoryNeedsNoPoolAndWorksAfterSerializationWhichLeavesOutTheSettings() throws Exception {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(stored)) {
      out.writeObject(server.managedFactory().createConnectionFactory());
    }
    ConnectionFactory restored =
        (ConnectionFactory)
            new ObjectInputStream(new ByteArrayInputStream(stored.toByteArray())).readObject();

    try (JMSContext jms = restored.createContext()) {
      jms.createProducer().send(queue, "awake");
    }
    assertThat(server.jms().createConsumer(queue).receiveBodyNoWait(String.class))
        .isEqualTo("awake");
    assertThat(stored.toString(ISO_8859_1)).doesNotContain(data.toString());
  }

  @Test
  void aLocalTransactionKeepsOnlyWhatItCommits() throws Exception {
    ManagedConnection pooled = server.managedFactory().createManagedConnection(null, null);
    LocalTransaction local = pooled.getLocalTransaction();
    local.begin();
    server.over(pooled).createProducer().send(queue, "undone");
    local.rollback();
    local.begin();
    server.over(pooled).createProducer().send(queue, "done");
    local.commit();

    assertThat(server.jms().createConsumer(queue).receiveBodyNoWait(String.class))
        .isEqualTo("done");
  }

  @Test
  void bothKindsOfSignOnAreCheckedByTheBroker() throws Exception {
    LeveretManagedConnectionFactory factory = server.managedFactory();
    PasswordCredential credential = new PasswordCredential("guest", "wrong".toCharArray());
    credential.setManagedConnectionFactory(factory);
    Subject subject = new Subject(false, Set.of(), Set.of(), Set.of(credential));

    assertThatThrownBy(() -> factory.createManagedConnection(subject, null))
        .isInstanceOf(jakarta.resource.spi.SecurityException.class);
    assertThatThrownBy(() -> Container.unpooled(factory).createConnection("guest", "wrong"))
        .isInstanceOf(JMSSecurityException.class);
    Container.unpooled(factory).createConnection("guest", "guest").close();
  }

  @Test
  void theContainerRulesHoldAndTheClientIdComesFromTheFactory() throws Exception {
    LeveretManagedConnectionFactory factory = server.managedFactory();
    factory.setClientId("shop");
    Connection connection = Container.unpooled(factory).createConnection();
    assertThatThrownBy(() -> connection.setClientID("other")).hasMessageContaining("container");
    Session session = connection.createSession(true, 0);
    MessageConsumer consumer = session.createDurableConsumer(new LeveretTopic("news"), "s");

    assertThat(session.getTransacted()).isFalse();
    assertThatThrownBy(connection::createSession).hasMessageContaining("only one open session");
    assertThatThrownBy(connection::stop).hasMessageContaining("container");
    assertThatThrownBy(() -> consumer.setMessageListener(message -> {}))
        .hasMessageContaining("container");
  }
}
