import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.BitSet;

/**
 * Sends numbered persistent messages, or drains a queue and counts what became of them.
 *
 * <pre>
 * Numbers send|in-order|once|at-least-once URL QUEUE COUNT REPLY_TO
 * </pre>
 *
 * A {@code tcp://} URL is Artemis's, with the login app:secret.
 */
final class Numbers {
  private static final String PADDING = "x".repeat(200);

  public static void main(String[] arguments) throws Exception {
    boolean artemis = arguments[1].startsWith("tcp:");
    String type =
        artemis
            ? "org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory"
            : "io.leveret.jms.client.RemoteConnectionFactory";
    ConnectionFactory factory =
        (ConnectionFactory) Class.forName(type).getConstructor(String.class).newInstance(arguments[1]);
    int mode = JMSContext.SESSION_TRANSACTED;
    boolean good = true;
    try (JMSContext jms = artemis ? factory.createContext("app", "secret", mode) : factory.createContext(mode)) {
      Queue queue = jms.createQueue(arguments[2]);
      int count = Integer.parseInt(arguments[3]);
      if (arguments[0].equals("send")) {
        send(jms, queue, count, jms.createQueue(arguments[4]));
      } else {
        good = check(jms, queue, count, jms.createQueue(arguments[4]), arguments[0]);
      }
    }
    System.exit(good ? 0 : 1);
  }

  private static void send(JMSContext jms, Queue queue, int count, Queue replyTo) {
    for (int n = 0; n < count; n++) {
      jms.createProducer().setProperty("n", n).setJMSCorrelationID("c" + n).setJMSReplyTo(replyTo).send(queue, n + PADDING);
      if (n % 1000 == 999) {
        jms.commit();
      }
    }
    jms.commit();
  }

  private static boolean check(JMSContext jms, Queue queue, int count, Queue replyTo, String promise) throws Exception {
    JMSConsumer consumer = jms.createConsumer(queue);
    BitSet seen = new BitSet();
    int received = 0;
    int overtaken = 0;
    int changed = 0;
    for (Message message; (message = consumer.receive(seen.cardinality() < count ? 30_000 : 2_000)) != null; ) {
      int n = message.getIntProperty("n");
      overtaken += !seen.get(n) && n < seen.length() ? 1 : 0;
      boolean same =
          message.getBody(String.class).equals(n + PADDING)
              && ("c" + n).equals(message.getJMSCorrelationID())
              && message.getJMSReplyTo() instanceof Queue back
              && back.equals(replyTo);
      if (!same && changed++ == 0) {
        System.out.println("Changed: " + message + ", with the reply-to " + message.getJMSReplyTo());
      }
      seen.set(n);
      if (++received % 1000 == 0) {
        jms.commit();
      }
    }
    jms.commit();
    int lost = count - seen.cardinality();
    int doubled = received - seen.cardinality();
    System.out.printf(
        "%s: %d sent, %d received, %d lost, %d doubled, %d out of order, %d changed%n",
        queue.getQueueName(), count, received, lost, doubled, overtaken, changed);
    return lost == 0
        && changed == 0
        && (doubled == 0 || promise.equals("at-least-once"))
        && (overtaken == 0 || !promise.equals("in-order"));
  }
}
