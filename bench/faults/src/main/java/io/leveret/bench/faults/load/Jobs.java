package io.leveret.bench.faults.load;

import static io.leveret.bench.faults.history.History.NONE;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import io.leveret.bench.faults.history.History.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;

/** What the clients do. They pause between steps, so that a slow machine keeps up. */
final class Jobs {
  private static final long CONFIRM_MS = 60_000;
  private static final int WINDOW = 5_000;
  private static final List<String> WRITTEN =
      List.of(Topology.LEDGER, Topology.CLASSIC, Topology.STREAM);
  private static final List<String> MOVED = List.of(Topology.LEDGER, Topology.CLASSIC_LEDGER);

  private Jobs() {}

  static void publish(Session session, Client client)
      throws IOException, InterruptedException, TimeoutException {
    Confirms confirms = new Confirms(session, client::step);
    for (int turn = 0; client.isRunning(); turn++) {
      if (confirms.open.size() < WINDOW || !session.channel.isOpen()) {
        confirms.publish(Topology.ROUTES.get(turn % Topology.ROUTES.size()));
      }
      Thread.sleep(turn % 4 == 0 ? 20 : 0);
    }
    confirms.await();
  }

  /** Publishes to several queues in each transaction. None may fail while the connection lasts. */
  static void transact(Session session, Client client) throws IOException, InterruptedException {
    session.channel.txSelect();
    for (int turn = 0; client.isRunning(); turn++) {
      int id = publishToEach(session, WRITTEN, NONE);
      Thread.sleep(30);
      if (turn % 10 == 9) {
        session.history.answer(id, Outcome.ROLLED_BACK);
        session.channel.txRollback();
      } else {
        session.channel.txCommit();
        session.history.answer(id, Outcome.CONFIRMED);
        client.step();
      }
    }
  }

  /** Consumes and publishes in each transaction, which a change of leader may roll back. */
  static void move(Session session, Client client) throws IOException, InterruptedException {
    session.channel.txSelect();
    session.consume(Topology.INBOX, 10, Map.of());
    while (client.isRunning()) {
      List<Integer> ids = new ArrayList<>();
      for (Delivery input; ids.size() < 3 && (input = session.next()) != null; ) {
        ids.add(publishToEach(session, MOVED, Session.id(input)));
        session.ack(input);
      }
      try {
        session.channel.txCommit();
      } catch (IOException e) {
        if (e.getCause() instanceof ShutdownSignalException signal
            && signal.getReason() instanceof AMQP.Channel.Close close
            && close.getReplyCode() == AMQP.PRECONDITION_FAILED
            && close.getReplyText().contains("leader")) {
          ids.forEach(id -> session.history.answer(id, Outcome.ROLLED_BACK));
          return;
        }
        throw e;
      }
      for (int id : ids) {
        session.history.answer(id, Outcome.CONFIRMED);
        client.step();
      }
    }
  }

  static Client.Job consume(String queue, long pauseMs) {
    return (session, client) -> {
      session.consume(queue, 20, Map.of());
      while (client.isRunning()) {
        Delivery delivery = session.next();
        if (delivery != null) {
          Thread.sleep(pauseMs);
          session.ack(delivery);
          client.step();
        }
      }
    };
  }

  /** Goes back a little after a lost connection, to see whether those offsets have changed. */
  static Client.Job readStream() {
    AtomicLong reached = new AtomicLong();
    return (session, client) -> {
      session.consume(
          Topology.STREAM, 200, Map.of(Session.OFFSET, Math.max(0, reached.get() - 100)));
      while (client.isRunning()) {
        Delivery delivery = session.next();
        if (delivery != null) {
          reached.set(Session.offset(delivery));
          session.ack(delivery);
          client.step();
        }
      }
    };
  }

  /** Declares and deletes queues, and sends itself transient messages through an exclusive one. */
  static void echo(Session session, Client client) throws IOException, InterruptedException {
    Channel channel = session.channel;
    String own = channel.queueDeclare().getQueue();
    while (client.isRunning()) {
      String brief = channel.queueDeclare().getQueue();
      channel.queueBind(own, "amq.direct", brief);
      channel.basicPublish("amq.direct", brief, null, new byte[1]);
      channel.queueUnbind(own, "amq.direct", brief);
      channel.queueDelete(brief);
      int count = channel.queueDeclarePassive(own).getMessageCount();
      if (count != 1) {
        session.history.complain(
            session.link
                + " found "
                + count
                + " messages in its own queue, at "
                + session.history.nowMs());
      }
      channel.queuePurge(own);
      client.step();
      Thread.sleep(50);
    }
  }

  private static int publishToEach(Session session, List<String> queues, int cause)
      throws IOException {
    int id = session.history.send(session.link, queues, cause);
    for (String queue : queues) {
      session.publish(Route.to(queue), id);
    }
    return id;
  }

  /** Publishes with confirms. No queue here has a reason to refuse a message. */
  static final class Confirms {
    private final NavigableMap<Long, Integer> open = new ConcurrentSkipListMap<>();
    private final Session session;

    Confirms(Session session, Runnable confirmed) throws IOException {
      this.session = session;
      session.channel.confirmSelect();
      session.channel.addConfirmListener(
          (tag, multiple) -> {
            Map<Long, Integer> done = open.subMap(multiple ? 0 : tag, true, tag, true);
            done.values().forEach(id -> session.history.answer(id, Outcome.CONFIRMED));
            done.clear();
            confirmed.run();
          },
          (tag, multiple) -> session.history.lose(session.link, "a publish was nacked"));
    }

    void publish(Route route) throws IOException {
      int id = session.history.send(session.link, route.queues(), NONE);
      open.put(session.channel.getNextPublishSeqNo(), id);
      session.publish(route, id);
    }

    void await() throws InterruptedException, TimeoutException {
      session.channel.waitForConfirms(CONFIRM_MS);
    }
  }
}
