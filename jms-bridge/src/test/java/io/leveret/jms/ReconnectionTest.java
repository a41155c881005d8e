package io.leveret.jms;

import static io.leveret.jms.DeliveryTest.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.remote.RemoteConnector;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.jms.client.RemoteConnectionFactory;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ReconnectionTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Queue in = new LeveretQueue("in");
  private final Queue out = new LeveretQueue("out");
  private Relay relay;

  @BeforeEach
  void startRelay() throws IOException {
    relay = broker.closing(new Relay(broker::port));
  }

  @ParameterizedTest
  @ValueSource(strings = {"extensions=true", "extensions=false"})
  void listenersSubscriptionsAndTemporaryQueuesGoOnAtTheNextAddress(String options)
      throws Exception {
    Relay second = broker.closing(new Relay(broker::port));
    JMSContext jms =
        broker.closing(
            new RemoteConnectionFactory(relay.address() + ", " + second.address() + "?" + options)
                .createContext());
    jms.setClientID("id");
    BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
    List<Destination> destinations =
        List.of(
            in, jms.createTopic("news"), jms.createTemporaryQueue(), jms.createTemporaryTopic());
    JMSContext listening = broker.closing(jms.createContext(JMSContext.AUTO_ACKNOWLEDGE));
    destinations.forEach(from -> listening.createConsumer(from).setMessageListener(heard::add));
    relay.close();
    broker.restart();
    // A send may fail until the client has noticed the loss.
    await()
        .pollInSameThread()
        .ignoreExceptions()
        .untilAsserted(() -> jms.createProducer().send(out, "probe"));

    for (Destination to : destinations) {
      jms.createProducer().send(to, to.toString());
      assertThat(heard.take().getBody(String.class)).isEqualTo(to.toString());
    }
    assertThatThrownBy(() -> broker.context().setClientID("id"))
        .isInstanceOf(InvalidClientIDRuntimeException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"extensions=true", "extensions=false"})
  void aTransactionThatSpansALossRollsBackWhole(String options) throws Exception {
    JMSContext local = broker.context();
    local.createProducer().send(in, "request");
    JMSContext jms = connect(options, JMSContext.SESSION_TRANSACTED);
    JMSConsumer consumer = jms.createConsumer(in);
    consumer.receive();
    jms.createProducer().send(out, "first try");
    relay.cut();
    assertThat(consumer.receive().getJMSRedelivered()).isTrue();

    assertThatThrownBy(jms::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
    assertThat(consumer.receiveBody(String.class)).isEqualTo("request");
    jms.createProducer().send(out, "second try");
    jms.commit();
    assertThat(drain(local.createConsumer(out))).containsExactly("second try");
    jms.close();
    assertThat(drain(local.createConsumer(in))).isEmpty();
  }

  @Test
  void aCommitWhoseAnswerIsLostIsNotCalledARollback() throws Exception {
    JMSContext jms = connect("", JMSContext.SESSION_TRANSACTED);
    jms.createProducer().send(out, "done");
    relay.dropsAnswers = true;
    CompletableFuture<Void> committing = CompletableFuture.runAsync(jms::commit);
    assertThat(broker.context().createConsumer(out).receiveBody(String.class)).isEqualTo("done");
    relay.cut();

    assertThatThrownBy(committing::get)
        .cause()
        .isExactlyInstanceOf(JMSRuntimeException.class)
        .hasMessageContaining("unknown");
  }

  @Test
  void aSilentBrokerIsNoticedAndASendInFlightFails() {
    JMSProducer producer =
        connect("heartbeat=1&reconnect_timeout=0", JMSContext.AUTO_ACKNOWLEDGE).createProducer();
    producer.send(out, "arrives");
    relay.dropsRequests = true;
    relay.dropsAnswers = true;

    assertThatThrownBy(() -> producer.send(out, "does not")).hasMessageContaining("unknown");
  }

  @Test
  void anAcknowledgementAfterALossFailsAndItsMessagesComeAgain() throws Exception {
    broker.context().createProducer().send(in, "1");
    JMSContext jms = connect("", JMSContext.CLIENT_ACKNOWLEDGE);
    JMSConsumer consumer = jms.createConsumer(in);
    consumer.receive();
    relay.cut();
    assertThat(consumer.receive().getJMSRedelivered()).isTrue();

    assertThatThrownBy(jms::acknowledge).hasMessageContaining("delivered again");
    assertThat(consumer.receiveBody(String.class)).isEqualTo("1");
    jms.acknowledge();
    jms.close();
    assertThat(drain(broker.context().createConsumer(in))).isEmpty();
  }

  @Test
  void theExceptionListenerHearsWhenReconnectingIsGivenUp() throws Exception {
    JMSContext jms = connect("reconnect_timeout=200", JMSContext.AUTO_ACKNOWLEDGE);
    CompletableFuture<JMSException> reported = new CompletableFuture<>();
    jms.setExceptionListener(reported::complete);
    JMSConsumer consumer = jms.createConsumer(in);
    relay.close();

    assertThatThrownBy(consumer::receive).isInstanceOf(JMSRuntimeException.class);
    assertThat((Throwable) reported.get()).hasMessageContaining(relay.address());
  }

  @Test
  void aClientThatVanishesLeavesNoTemporaryTopic() throws Exception {
    JMSContext jms = connect("reconnect_timeout=0", JMSContext.AUTO_ACKNOWLEDGE);
    TemporaryTopic topic = jms.createTemporaryTopic();
    try (JMSConsumer subscriber = jms.createConsumer(topic)) {
      assertThatThrownBy(topic::delete).isInstanceOf(JMSException.class);
    }
    JMSProducer other = broker.context().createProducer().send(topic, "it is still there");
    relay.cut();

    await()
        .pollInSameThread()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> other.send(topic, "x"))
                    .isInstanceOf(InvalidDestinationRuntimeException.class));
  }

  @Test
  void closingWhileReconnectingEndsEveryThread() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    JMSContext jms = connect("reconnect_timeout=600000", JMSContext.SESSION_TRANSACTED);
    jms.createConsumer(jms.createTemporaryQueue());
    JMSProducer producer = jms.createProducer().send(out, "never committed");
    relay.close();
    await().until(() -> newThreads(before).contains("leveret-jms-reconnect"));
    CompletableFuture<?> sending = CompletableFuture.runAsync(() -> producer.send(out, "waits"));
    jms.close();

    assertThatThrownBy(sending::get).hasCauseInstanceOf(IllegalStateRuntimeException.class);
    await().until(() -> newThreads(before).isEmpty());
  }

  @Test
  void transactionsMoveEveryMessageOnceWhileTheConnectionKeepsBreaking() throws Exception {
    JMSContext local = broker.context(JMSContext.SESSION_TRANSACTED);
    // Each loss costs the messages in hand an attempt, and a JMS consumer allows ten.
    List<String> bodies = IntStream.range(0, 6_000).mapToObj(Integer::toString).toList();
    bodies.forEach(body -> local.createProducer().send(in, body));
    local.commit();
    JMSContext jms = connect("", JMSContext.SESSION_TRANSACTED);
    JMSConsumer consumer = jms.createConsumer(in);
    JMSConsumer results = local.createConsumer(out);
    List<String> moved = new ArrayList<>();
    Random random = new Random(1);

    for (int count = 1, cutAt = 700; moved.size() < bodies.size(); count++) {
      if (count == cutAt) {
        relay.cut();
        cutAt += 700 + random.nextInt(200);
      }
      try {
        String body = consumer.receiveBody(String.class, 20);
        if (body != null) {
          jms.createProducer().send(out, body);
        }
        if (body == null || count % 50 == 0) {
          jms.commit();
          moved.addAll(drain(results));
        }
      } catch (JMSRuntimeException lost) {
        jms.rollback();
      }
    }
    assertThat(moved).hasSameSizeAs(bodies);
    assertThat(Set.copyOf(moved).equals(Set.copyOf(bodies))).isTrue();
  }

  @Test
  void aCommitDuringACloseThatRollsBackDoesNotSucceed() throws Exception {
    JMSContext jms = connect("extensions=true", JMSContext.SESSION_TRANSACTED);
    jms.createProducer().send(out, "rolled back");
    relay.dropsAnswers = true;
    Thread closer = new Thread(jms::close);
    closer.start();
    try {
      await().until(() -> closer.getState() == Thread.State.WAITING);

      assertThatThrownBy(jms::commit).isInstanceOf(IllegalStateRuntimeException.class);
    } finally {
      relay.cut();
      closer.join();
    }
  }

  @Test
  void anAcknowledgementFailsIfTheConnectionGoesJustBeforeItIsFlushed() throws Exception {
    broker.context().createProducer().send(in, "held");
    Connection connection =
        broker.closing(new RemoteConnector(relay.address() + "?reconnect_timeout=0").connect("/"));
    Session session = connection.openSession();
    Subscription subscription =
        session.subscribe(
            SubscriptionSpec.of("in", SubscriptionSpec.Mode.PULL),
            new SubscriptionListener() {
              @Override
              public void ready() {}

              @Override
              public void cancelled() {}
            });
    await().pollInSameThread().until(() -> subscription.poll() != null);
    relay.dropsRequests = true;
    session.ack(0, true);
    relay.cut();
    await().until(connection.closed()::isDone);

    assertThatThrownBy(session::flush).hasMessageContaining("unknown");
  }

  private static List<String> newThreads(Set<Thread> before) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !before.contains(thread) && thread.getName().startsWith("leveret-jms"))
        .map(Thread::getName)
        .toList();
  }

  private JMSContext connect(String options, int mode) {
    return broker.closing(
        new RemoteConnectionFactory(relay.address() + "?" + options).createContext(mode));
  }
}
