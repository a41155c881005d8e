package io.leveret.broker.shovel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.Session;
import io.leveret.broker.transfer.Worker;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Where a shovel publishes. */
final class Destination implements AutoCloseable {
  private static final long PATIENCE_MS = 500;

  private final Side side;
  private final Connection connection;
  private final Session session;

  /** Messages that go alone have their own, and so take none of the numbers that batches count. */
  private final Session singles;

  private final Worker worker;
  private long published;

  Destination(Side side, Connector here, Worker worker) {
    this.side = side;
    this.worker = worker;
    this.connection = side.connect(here);
    try {
      this.session = connection.openSession();
      this.singles = connection.openSession();
      if (side.queue() != null) {
        side.ensure(session, side.queue());
      }
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  void checkOpen() {
    Side.checkOpen(connection);
  }

  /**
   * Publishes messages, and returns the places of those that are confirmed.
   *
   * @throws BrokerException if the very first is refused at once
   */
  BitSet publish(List<Message> messages) throws InterruptedException {
    await(connection.mayPublish());
    int count = 0;
    try {
      for (Message message : messages) {
        session.publish(message, isForAQueue(message));
        count++;
      }
    } catch (BrokerException e) {
      if (count == 0) {
        throw e;
      }
    }
    Outcomes outcomes = new Outcomes(published + 1, count);
    published += count;
    session.flush(outcomes);
    await(outcomes.known);
    return outcomes.confirmed();
  }

  /** Publishes one message in the way that tells why it is refused. */
  void publishAlone(Message message) throws InterruptedException {
    await(connection.mayPublish());
    await(singles.send(message, isForAQueue(message), 0));
  }

  /** An exchange need have no queue, while a queue that has gone must not swallow messages. */
  private static boolean isForAQueue(Message message) {
    return message.address().exchange().isEmpty();
  }

  private void await(CompletableFuture<?> step) throws InterruptedException {
    while (true) {
      try {
        step.get(PATIENCE_MS, MILLISECONDS);
        return;
      } catch (ExecutionException e) {
        throw BrokerException.from(e);
      } catch (TimeoutException e) {
        checkOpen();
        String alarm = connection.alarm();
        if (alarm != null && worker.isStopping()) {
          // It reads nothing more, so it would not answer a goodbye either.
          side.abort();
          throw new InterruptedException();
        } else if (alarm != null) {
          worker.blocked("the destination is " + alarm);
        }
      }
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  private static final class Outcomes implements PublishListener {
    final CompletableFuture<Void> known = new CompletableFuture<>();
    private final BitSet accepted = new BitSet();
    private final long firstNumber;
    private long awaited;
    private boolean returned;

    Outcomes(long firstNumber, int count) {
      this.firstNumber = firstNumber;
      this.awaited = count;
    }

    @Override
    public synchronized void returned(Message message) {
      returned = true;
    }

    @Override
    public synchronized void settled(long first, long last, boolean taken) {
      accepted.set((int) (first - firstNumber), (int) (last - firstNumber + 1), taken);
      awaited -= last - first + 1;
      if (awaited == 0) {
        known.complete(null);
      }
    }

    /** A return does not say which publish it is for, so it puts all in doubt. */
    synchronized BitSet confirmed() {
      return returned ? new BitSet() : accepted;
    }
  }
}
