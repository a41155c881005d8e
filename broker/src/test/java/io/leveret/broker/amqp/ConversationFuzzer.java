package io.leveret.broker.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import io.leveret.broker.testing.RawClient;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Has a client say anything to a real broker. That may refuse it, but must answer, log no error of
 * its own, and start again on what it has stored.
 */
public final class ConversationFuzzer {
  private static final Logger LOG = Logger.getLogger("io.leveret");
  private static final Queue<LogRecord> ERRORS = new ConcurrentLinkedQueue<>();
  private static final Handler WATCH =
      new Handler() {
        @Override
        public void publish(LogRecord line) {
          if (line.getLevel().equals(Level.SEVERE)) {
            ERRORS.add(line);
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };
  private static final TestBroker BROKER = new TestBroker();
  private static int conversations;

  private ConversationFuzzer() {}

  public static void fuzzerInitialize() throws IOException {
    LOG.addHandler(WATCH);
    LOG.setUseParentHandlers(false);
    BROKER.beforeEach(null);
  }

  public static void fuzzerTearDown() throws IOException {
    BROKER.afterEach(null);
    LOG.setUseParentHandlers(true);
    LOG.removeHandler(WATCH);
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    for (Babble babble = new Babble(data); babble.hasMore(); ) {
      try (RawClient client = new RawClient(BROKER.port())) {
        client.logIn(JmsFields.CAPABILITY).tune(2047, RawClient.FRAME_MAX, 0).openVhost();
        talk(client, babble);
      }
    }
    if (++conversations % 20 == 0) {
      BROKER.restart();
    }
    try (Connection connection = BROKER.broker().connector().connect("/")) {
      Session session = connection.openSession();
      connection.prepared().join().values().forEach(branch -> branch.rollback().join());
      Babble.EXCHANGES.forEach(name -> session.deleteExchange(name, false).join());
      Babble.QUEUES.forEach(name -> delete(name, session));
    }
    LogRecord error = ERRORS.poll();
    if (error != null) {
      throw new AssertionError(error.getMessage(), error.getThrown());
    }
  }

  private static void delete(String queue, Session session) {
    try {
      session.deleteQueue(queue, false, false).join();
    } catch (BrokerException refusal) {
      // An exclusive one goes with its connection.
      assertThat(refusal.code()).isEqualTo(ReplyCode.RESOURCE_LOCKED);
    }
  }

  /** Goes on until the babble or the connection ends. */
  private static void talk(RawClient client, Babble babble) throws IOException {
    while (true) {
      client.write(
          babble.hasMore()
              ? RawClient.join(babble.next(), RawClient.method(1, Method.CHANNEL_FLOW, (byte) 1))
              : RawClient.method(0, Method.CONNECTION_CLOSE, (short) 200, "", 0));
      RawClient.Reply reply;
      do {
        reply = client.next();
      } while (reply.method().classId() > Method.CHANNEL_CLOSE.classId());
      if (reply.channel() == 0) {
        assertThat(reply.fields()).doesNotContain(541);
        return;
      } else if (reply.method() == Method.CHANNEL_CLOSE) {
        client.send(1, Method.CHANNEL_CLOSE_OK);
        client.send(1, Method.CHANNEL_OPEN, "");
        if (client.next().channel() == 0) {
          return;
        }
      }
    }
  }
}
