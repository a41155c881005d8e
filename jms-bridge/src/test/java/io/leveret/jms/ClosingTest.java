package io.leveret.jms;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What listeners may rely on while another thread closes. */
@Timeout(60)
class ClosingTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Queue in = new LeveretQueue("in");
  private final Queue out = new LeveretQueue("out");
  private final CompletableFuture<Void> entered = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  @AfterEach
  void release() {
    released.complete(null);
  }

  @Test
  void aRunningListenerKeepsTheOtherSessionsOfAClosingConnection() throws Exception {
    Connection connection = broker.closing(broker.factory.createConnection());
    MessageProducer replies = connection.createSession().createProducer(out);
    Session listening = connection.createSession();
    listening
        .createConsumer(in)
        .setMessageListener(
            request -> {
              hold();
              try {
                replies.send(request);
              } catch (JMSException e) {
                throw new AssertionError(e);
              }
            });
    connection.start();
    broker.context().createProducer().send(in, "1");
    closeWhileHeld(connection);

    assertThat(contents(out)).containsExactly("1");
  }

  @Test
  void aSessionWaitsForAListenerThatClosedItsOwnConsumerAndAcknowledgesItsMessage()
      throws Exception {
    JMSContext jms = broker.context();
    JMSConsumer consumer = jms.createConsumer(in);
    consumer.setMessageListener(
        message -> {
          consumer.close();
          hold();
        });
    broker.context().createProducer().send(in, "1").send(in, "2");
    closeWhileHeld(jms);

    assertThat(contents(in)).containsExactly("2");
  }

  @Test
  void aListenerGetsNothingMoreOnceACloseHasWaitedForIt() throws Exception {
    JMSContext jms = broker.context();
    jms.createProducer().send(in, "1").send(in, "2");
    jms.createConsumer(out).setMessageListener(message -> {});
    JMSConsumer consumer = jms.createConsumer(in);
    consumer.setMessageListener(message -> hold());
    closeWhileHeld(consumer);
    jms.close();

    assertThat(contents(in)).containsExactly("2");
  }

  @Test
  void anExceptionListenerHearsOfOneFailureAtATime() throws Exception {
    JMSContext jms = broker.context();
    AtomicInteger calls = new AtomicInteger();
    List<Integer> callsAtReturn = new CopyOnWriteArrayList<>();
    jms.setExceptionListener(
        failure -> {
          calls.incrementAndGet();
          hold();
          callsAtReturn.add(calls.get());
        });
    List.of(in, out).forEach(queue -> jms.createConsumer(queue).setMessageListener(message -> {}));
    Channel amqp = broker.amqp();
    amqp.queueDelete("in");
    amqp.queueDelete("out");
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                        .filter(
                            thread ->
                                thread.getName().equals("leveret-jms-exception")
                                    && thread.getState() != Thread.State.RUNNABLE)
                        .count()
                    >= 2);
    release();

    await().untilAsserted(() -> assertThat(callsAtReturn).containsExactly(1, 2));
  }

  private void hold() {
    entered.complete(null);
    released.join();
  }

  /** Closes on another thread, and lets the listener go on once that waits for it. */
  private void closeWhileHeld(AutoCloseable closeable) throws Exception {
    entered.get(30, SECONDS);
    FutureTask<Void> closing =
        new FutureTask<>(
            () -> {
              closeable.close();
              return null;
            });
    Thread closer = new Thread(closing);
    closer.start();
    await()
        .atMost(30, SECONDS)
        .until(() -> closer.getState() == Thread.State.WAITING || closing.isDone());
    release();
    closing.get();
  }

  private List<String> contents(Queue queue) {
    return DeliveryTest.drain(broker.context().createConsumer(queue));
  }
}
