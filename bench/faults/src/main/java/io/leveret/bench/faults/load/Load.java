package io.leveret.bench.faults.load;

import com.rabbitmq.client.Delivery;
import io.leveret.bench.faults.cluster.Network;
import io.leveret.bench.faults.history.Checker;
import io.leveret.bench.faults.history.History;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** One round's clients: every job on every node, between a backlog's making and the audit. */
public final class Load {
  private static final int BACKLOG = 30_000;
  private static final long STOP_MS = 90_000;
  private static final long QUIET_MS = 2_000;
  private static final long PATIENCE_MS = 20_000;

  private final History history;
  private final List<Client> clients = new ArrayList<>();

  public Load(History history) {
    this.history = history;
  }

  /** Tells whether a node lets a client in and serves it. */
  public boolean isServedBy(int node) {
    try (Session session = new Session(history, "probe", node)) {
      session.channel.exchangeDeclarePassive("amq.direct");
      return true;
    } catch (IOException | TimeoutException down) {
      return false;
    }
  }

  public void start(int throughNode) throws IOException, InterruptedException, TimeoutException {
    try (Session session = new Session(history, "filler", throughNode)) {
      Topology.renew(session.channel);
      Jobs.Confirms confirms = new Jobs.Confirms(session, () -> {});
      for (int i = 0; i < BACKLOG; i++) {
        confirms.publish(Route.to(Topology.DEEP));
      }
      confirms.await();
    }
    for (int node : Network.NODES) {
      clients.add(new Client(history, "publisher", node, Jobs::publish));
      clients.add(new Client(history, "transactor", node, Jobs::transact));
      clients.add(new Client(history, "mover", node, Jobs::move));
      clients.add(new Client(history, "quorum consumer", node, Jobs.consume(Topology.QUORUM, 5)));
      clients.add(new Client(history, "classic consumer", node, Jobs.consume(Topology.CLASSIC, 5)));
      clients.add(new Client(history, "slow consumer", node, Jobs.consume(Topology.DEEP, 25)));
      clients.add(new Client(history, "stream reader", node, Jobs.readStream()));
      clients.add(new Client(history, "echo", node, Jobs::echo));
    }
    clients.add(new Client(history, "sole consumer", throughNode, Jobs.consume(Topology.SOLE, 2)));
    clients.forEach(client -> client.thread.start());
  }

  /** Names the clients that have got nothing done since a moment. */
  public List<String> idleSince(long ms) {
    return clients.stream()
        .filter(client -> !client.hasSteppedSince(ms))
        .map(client -> client.thread.getName())
        .toList();
  }

  public void stop() throws InterruptedException, TimeoutException {
    clients.forEach(Client::stop);
    for (Client client : clients) {
      client.thread.join(STOP_MS);
      if (client.thread.isAlive()) {
        throw new TimeoutException(client.thread.getName() + " still waits for an answer");
      }
    }
  }

  /** Reads all that is left. It waits longer for what is missing, which may only be slow. */
  public void audit(int node) throws IOException, InterruptedException, TimeoutException {
    try (Session session = new Session(history, Checker.AUDITOR, node)) {
      for (String queue : Topology.QUEUES) {
        session.consume(
            queue, 500, queue.equals(Topology.STREAM) ? Map.of(Session.OFFSET, "first") : Map.of());
      }
      drain(session, QUIET_MS);
      if (!Checker.check(history, Topology.UNORDERED).isEmpty()) {
        drain(session, PATIENCE_MS);
      }
    }
  }

  private void drain(Session session, long quietMs) throws IOException, InterruptedException {
    for (long lastMs = history.nowMs(); history.nowMs() - lastMs < quietMs; ) {
      Delivery delivery = session.next();
      if (delivery != null) {
        session.ack(delivery);
        lastMs = history.nowMs();
      }
    }
  }
}
