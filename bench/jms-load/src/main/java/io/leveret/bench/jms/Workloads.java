package io.leveret.bench.jms;

import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSDestinationDefinition;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * {@code GET /jms-load/run?workload=send-receive&seconds=5} answers with messages a second. Each
 * message is 1 KiB of text, and each must arrive.
 */
@WebServlet("/run")
@JMSDestinationDefinition(
    name = Workloads.QUEUE,
    interfaceName = "jakarta.jms.Queue",
    destinationName = "flow")
@JMSDestinationDefinition(
    name = Workloads.DEEP,
    interfaceName = "jakarta.jms.Queue",
    destinationName = "deep")
@JMSDestinationDefinition(
    name = Workloads.TOPIC,
    interfaceName = "jakarta.jms.Topic",
    destinationName = "news")
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class Workloads extends HttpServlet {
  static final String QUEUE = "java:global/jms/flow";
  static final String DEEP = "java:global/jms/deep";
  static final String TOPIC = "java:global/jms/news";
  private static final String BODY = "x".repeat(1024);
  private static final int MAX_BACKLOG = 1_000;

  private static final long PATIENCE_MS = 60_000;

  private interface Send {
    void run(int number) throws Exception;
  }

  @Resource private ConnectionFactory factory;
  @Resource private ManagedThreadFactory threads;
  @Resource private UserTransaction transaction;

  @Resource(lookup = QUEUE)
  private Queue queue;

  @Resource(lookup = DEEP)
  private Queue deep;

  @Resource(lookup = TOPIC)
  private Topic topic;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    long ns = TimeUnit.SECONDS.toNanos(Long.parseLong(request.getParameter("seconds")));
    try {
      double rate =
          switch (request.getParameter("workload")) {
            case "send-receive" -> plain(queue, 1, ns);
            case "topic-10-subscribers" -> plain(topic, 10, ns);
            case "selector" -> selector(ns, Integer.parseInt(request.getParameter("depth")));
            case "two-phase" -> twoPhase(ns);
            default -> throw new IllegalArgumentException("there is no such workload");
          };
      response.getWriter().printf("%.0f%n", rate);
    } catch (Exception e) {
      log("The workload failed", e);
      response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
      response.setContentType("text/plain");
      response.getWriter().println(e.getMessage());
    }
  }

  private double plain(Destination destination, int receivers, long ns) throws Exception {
    try (JMSContext context = factory.createContext()) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      return flow(
          destination,
          receivers,
          ns,
          number -> producer.setProperty("n", number).send(destination, BODY));
    }
  }

  /** Each persistent send shares a transaction with a second resource. */
  private double twoPhase(long ns) throws Exception {
    TransactionManager transactions = transactionManager();
    return flow(
        queue,
        1,
        ns,
        number -> {
          // Payara enlists no connection in a transaction that its manager began.
          transaction.begin();
          IdleResource other = new IdleResource();
          transactions.getTransaction().enlistResource(other);
          try (JMSContext context = factory.createContext()) {
            context.createProducer().setProperty("n", number).send(queue, BODY);
          }
          transaction.commit();
          if (!other.wasPrepared()) {
            throw new IllegalStateException("the server committed in one phase");
          }
        });
  }

  private double flow(Destination destination, int receivers, long ns, Send send) throws Exception {
    Semaphore room = new Semaphore(MAX_BACKLOG * receivers);
    CountDownLatch listening = new CountDownLatch(receivers);
    List<Future<Integer>> received = new ArrayList<>();
    for (int i = 0; i < receivers; i++) {
      // A managed executor may have fewer threads than there are receivers.
      FutureTask<Integer> receiver = new FutureTask<>(() -> receive(destination, listening, room));
      threads.newThread(receiver).start();
      received.add(receiver);
    }
    check(listening.await(PATIENCE_MS, TimeUnit.MILLISECONDS));
    long startNs = System.nanoTime();
    int sent = 0;
    for (; System.nanoTime() - startNs < ns; sent++) {
      check(room.tryAcquire(receivers, PATIENCE_MS, TimeUnit.MILLISECONDS));
      send.run(sent);
    }
    send.run(-1 - sent); // It ends the run, and says how many came before it.
    for (Future<Integer> count : received) {
      check(count.get() == sent);
    }
    return 1e9 * sent * receivers / (System.nanoTime() - startNs);
  }

  private int receive(Destination destination, CountDownLatch listening, Semaphore room)
      throws JMSException {
    try (JMSContext context = factory.createContext();
        JMSConsumer consumer = context.createConsumer(destination)) {
      listening.countDown();
      BitSet seen = new BitSet();
      int total = Integer.MAX_VALUE;
      for (int count = 0; count < total; ) {
        int number = arrived(consumer.receive(PATIENCE_MS)).getIntProperty("n");
        if (number < 0) {
          total = -1 - number;
        } else {
          seen.set(number);
          count++;
          room.release();
        }
      }
      return seen.nextClearBit(0);
    }
  }

  /** Fetches each reply by its correlation id, from behind others that nobody fetches. */
  private double selector(long ns, int depth) throws JMSException {
    try (JMSContext context = factory.createContext()) {
      JMSProducer producer = context.createProducer().setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int i = 0; i < depth; i++) {
        producer.setJMSCorrelationID("stale" + i).send(deep, BODY);
      }
      long startNs = System.nanoTime();
      int done = 0;
      for (; System.nanoTime() - startNs < ns; done++) {
        producer.setJMSCorrelationID("reply" + done).send(deep, BODY);
        try (JMSConsumer consumer =
            context.createConsumer(deep, "JMSCorrelationID = 'reply" + done + "'")) {
          check(
              arrived(consumer.receive(PATIENCE_MS)).getJMSCorrelationID().equals("reply" + done));
        }
      }
      double rate = 1e9 * done / (System.nanoTime() - startNs);
      try (JMSConsumer rest = context.createConsumer(deep)) {
        for (int i = 0; i < depth; i++) {
          arrived(rest.receive(PATIENCE_MS));
        }
      }
      return rate;
    }
  }

  /** Jakarta EE gives it no standard name. */
  @SuppressWarnings("BanJNDI") // The names are fixed.
  private static TransactionManager transactionManager() throws NamingException {
    try {
      return InitialContext.doLookup("java:jboss/TransactionManager");
    } catch (NamingException notWildFly) {
      return InitialContext.doLookup("java:appserver/TransactionManager");
    }
  }

  private static Message arrived(@Nullable Message message) {
    if (message == null) {
      throw new IllegalStateException("a message did not come within a minute");
    }
    return message;
  }

  private static void check(boolean asExpected) {
    if (!asExpected) {
      throw new IllegalStateException("messages are missing");
    }
  }
}
