package io.leveret.bench.remote;

import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Senders that send for a time, and receivers that check every message's order and body. The clock
 * stops when the last message has been received.
 *
 * @param perCommit messages in a transaction, or 0 for none
 * @param subscribers to a topic, or 0 for a queue with one receiver
 */
record Flow(
    String name, boolean persistent, int perCommit, int senders, int subscribers, String selector) {
  private static final byte[] BODY = new byte[1024];
  private static final long PATIENCE_MS = 60_000;

  static {
    new Random(1).nextBytes(BODY);
  }

  /** Returns the messages received in a second. */
  long run(ConnectionFactory factory, Duration time) throws Exception {
    String destination = "load" + System.nanoTime();
    List<JMSContext> contexts = new ArrayList<>();
    List<Callable<Long>> receiving = new ArrayList<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (int i = 0; i < senders + Math.max(1, subscribers); i++) {
        contexts.add(
            factory.createContext(
                "guest",
                "guest",
                perCommit > 0 ? JMSContext.SESSION_TRANSACTED : JMSContext.AUTO_ACKNOWLEDGE));
      }
      for (JMSContext jms : contexts.subList(senders, contexts.size())) {
        JMSConsumer consumer =
            jms.createConsumer(find(jms, destination), selector.isEmpty() ? null : selector);
        receiving.add(() -> receive(jms, consumer));
      }
      long start = System.nanoTime();
      List<Future<Long>> receivers = receiving.stream().map(threads::submit).toList();
      long sent =
          sum(
              IntStream.range(0, senders)
                  .mapToObj(
                      i ->
                          threads.submit(
                              () -> send(contexts.get(i), destination, i, start + time.toNanos())))
                  .toList());
      long received = sum(receivers);
      check(received == sent * receivers.size(), sent + " were sent and " + received + " received");
      return Math.round(received * 1e9 / (double) (System.nanoTime() - start));
    } finally {
      contexts.forEach(JMSContext::close);
      threads.shutdownNow();
    }
  }

  private long send(JMSContext jms, String name, int sender, long untilNs) throws JMSException {
    Destination destination = find(jms, name);
    JMSProducer producer =
        jms.createProducer()
            .setDeliveryMode(persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
    long sent = 0;
    for (boolean last = false; !last; ) {
      last = System.nanoTime() - untilNs >= 0;
      BytesMessage message = jms.createBytesMessage();
      message.writeBytes(BODY);
      message.setIntProperty("sender", sender);
      message.setLongProperty("sequence", sent++);
      message.setBooleanProperty("last", last);
      producer.send(destination, message);
      commitIfDue(jms, sent, last);
    }
    return sent;
  }

  private long receive(JMSContext jms, JMSConsumer consumer) throws JMSException {
    long[] next = new long[senders];
    long received = 0;
    for (int sending = senders; sending > 0; ) {
      Message message =
          Objects.requireNonNull(consumer.receive(PATIENCE_MS), "A message never came");
      long expected = next[message.getIntProperty("sender")]++;
      check(message.getLongProperty("sequence") == expected, "a message is out of order");
      check(Arrays.equals(message.getBody(byte[].class), BODY), "a body has changed");
      sending -= message.getBooleanProperty("last") ? 1 : 0;
      commitIfDue(jms, ++received, sending == 0);
    }
    return received;
  }

  private void commitIfDue(JMSContext jms, long count, boolean last) {
    if (perCommit > 0 && (last || count % perCommit == 0)) {
      jms.commit();
    }
  }

  private Destination find(JMSContext jms, String destination) {
    return subscribers > 0 ? jms.createTopic(destination) : jms.createQueue(destination);
  }

  private static long sum(List<Future<Long>> counts) throws Exception {
    long sum = 0;
    for (Future<Long> count : counts) {
      sum += count.get();
    }
    return sum;
  }

  private void check(boolean holds, String fault) {
    if (!holds) {
      throw new AssertionError(name + ": " + fault);
    }
  }
}
