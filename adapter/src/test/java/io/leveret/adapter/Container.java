package io.leveret.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.adapter.inflow.LeveretActivationSpec;
import io.leveret.adapter.outbound.LeveretManagedConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.awaitility.Awaitility;

/**
 * Plays the server's side of the contracts, for the faults that a real server cannot be told to
 * have.
 */
final class Container implements AutoCloseable {
  static {
    // The default of 10 s is too little on a busy machine.
    Awaitility.setDefaultTimeout(Duration.ofSeconds(50));
  }

  final LeveretResourceAdapter adapter = new LeveretResourceAdapter();
  final AtomicInteger refusals = new AtomicInteger();
  final AtomicInteger commits = new AtomicInteger();

  /** Work waits for this, as it does in a server whose threads are all taken. */
  volatile CompletableFuture<Void> freeThread = CompletableFuture.completedFuture(null);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  final AtomicInteger turnedAway = new AtomicInteger();

  /** If set, commits have two phases, as with a database, and this runs between them. */
  volatile Runnable betweenPhases;

  /** If cleared, an MDB has no transaction. */
  volatile boolean transacted = true;

  /** How many deliveries without a transaction fail after the MDB has returned. */
  final AtomicInteger lateFailures = new AtomicInteger();

  final List<Work> running = new CopyOnWriteArrayList<>();
  private final List<Runnable> deployed = new ArrayList<>();
  private final AtomicInteger xids = new AtomicInteger();

  interface Bean {
    void onMessage(Message message) throws Exception;
  }

  record TestXid(int getFormatId) implements Xid {
    @Override
    public byte[] getGlobalTransactionId() {
      return Integer.toString(getFormatId).getBytes(UTF_8);
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {1};
    }
  }

  Container(Path data) {
    adapter.setDataDir(data.toString());
    adapter.setAmqpPort("0");
    adapter.setManagementPort("0");
  }

  void start() throws ResourceException {
    WorkManager work =
        fake(
            WorkManager.class,
            (self, method, arguments) -> threads.submit(() -> run((Work) arguments[0])).isDone());
    adapter.start(
        fake(
            BootstrapContext.class,
            (self, method, arguments) ->
                method.getName().equals("createTimer") ? new Timer(true) : work));
  }

  private void run(Work work) {
    freeThread.join();
    running.add(work);
    work.run();
    running.remove(work);
  }

  /** Deploys an MDB with NAME=VALUE properties, and returns what undeploys it. */
  Runnable deploy(Bean bean, String... properties) throws Exception {
    LeveretActivationSpec spec = new LeveretActivationSpec();
    for (String property : properties) {
      String[] pair = property.split("=", 2);
      LeveretActivationSpec.class
          .getMethod(
              "set" + Character.toUpperCase(pair[0].charAt(0)) + pair[0].substring(1), String.class)
          .invoke(spec, pair[1]);
    }
    MessageEndpointFactory factory =
        fake(
            MessageEndpointFactory.class,
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "createEndpoint" -> new Endpoint((XAResource) arguments[0], bean);
                  case "getActivationName" -> "shop/Bean";
                  case "getEndpointClass" -> Bean.class;
                  case "hashCode" -> System.identityHashCode(self);
                  case "equals" -> self == arguments[0];
                  default -> null;
                });
    adapter.endpointActivation(factory, spec);
    Runnable undeploy = () -> adapter.endpointDeactivation(factory, spec);
    deployed.add(undeploy);
    return undeploy;
  }

  void undeployAll() {
    deployed.forEach(Runnable::run);
  }

  LeveretManagedConnectionFactory managedFactory() {
    LeveretManagedConnectionFactory factory = new LeveretManagedConnectionFactory();
    factory.setResourceAdapter(adapter);
    return factory;
  }

  /** Returns a factory whose pool makes a connection for each request. */
  static ConnectionFactory unpooled(LeveretManagedConnectionFactory factory) {
    ConnectionManager pool =
        (source, request) ->
            source.createManagedConnection(null, request).getConnection(null, request);
    return (ConnectionFactory) factory.createConnectionFactory(pool);
  }

  /** Returns a context whose sessions all use one pooled connection. */
  JMSContext over(ManagedConnection pooled) {
    ConnectionManager pool = (factory, request) -> pooled.getConnection(null, request);
    return ((ConnectionFactory) managedFactory().createConnectionFactory(pool)).createContext();
  }

  /** Leaves the message "in doubt" in a prepared branch, whose format id is 7. */
  ManagedConnection prepareASend(Queue queue) throws Exception {
    ManagedConnection pooled = managedFactory().createManagedConnection(null, null);
    Xid xid = new TestXid(7);
    pooled.getXAResource().start(xid, XAResource.TMNOFLAGS);
    over(pooled).createProducer().send(queue, "in doubt");
    pooled.getXAResource().end(xid, XAResource.TMSUCCESS);
    pooled.getXAResource().prepare(xid);
    return pooled;
  }

  JMSContext jms() {
    return unpooled(managedFactory()).createContext();
  }

  @Override
  public void close() {
    adapter.stop();
    threads.shutdownNow();
  }

  private static <T> T fake(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private final class Endpoint implements MessageEndpoint, MessageListener {
    private final XAResource resource;
    private final Bean bean;
    private Xid xid;
    private boolean failed;

    Endpoint(XAResource resource, Bean bean) {
      this.resource = resource;
      this.bean = bean;
    }

    @Override
    public void beforeDelivery(Method method) throws ResourceException {
      if (refusals.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
        throw new UnavailableException("The bean pool is empty");
      } else if (!transacted) {
        return;
      }
      xid = new TestXid(xids.incrementAndGet());
      failed = false;
      try {
        resource.start(xid, XAResource.TMNOFLAGS);
      } catch (XAException e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void onMessage(Message message) {
      if (turnedAway.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
        throw new IllegalStateException("The bean is stopped, and its transaction is not marked");
      }
      try {
        bean.onMessage(message);
      } catch (Exception e) {
        failed = true;
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void afterDelivery() throws ResourceException {
      if (lateFailures.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
        throw new ResourceException("The bean left a transaction of its own open");
      } else if (!transacted) {
        return;
      }
      try {
        resource.end(xid, XAResource.TMSUCCESS);
        if (failed) {
          resource.rollback(xid);
        } else {
          Runnable between = betweenPhases;
          if (between != null) {
            resource.prepare(xid);
            between.run();
          }
          resource.commit(xid, between == null);
          commits.incrementAndGet();
        }
      } catch (XAException e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void release() {}
  }
}
