package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Gathers a connection's publishes into batches, and holds the next back while the broker is full.
 */
final class PublishFlow {
  private final AmqpConnection connection;
  private final List<AmqpChannel> unflushed = new ArrayList<>();
  private long unflushedBytes;
  private boolean creditChecked;
  private boolean awaitsCredit;
  private boolean toldBlocked;

  PublishFlow(AmqpConnection connection) {
    this.connection = connection;
  }

  /** Has a channel's batch flushed when the bytes at hand have been read. */
  void flushLater(AmqpChannel channel) {
    unflushed.add(channel);
  }

  /**
   * A few bytes from the socket take much heap if they go to many queues, so this flushes early.
   */
  void gathered(long bytes) {
    unflushedBytes += bytes;
    if (unflushedBytes > Session.FULL_BATCH_BYTES) {
      flush();
    }
  }

  void flush() {
    unflushed.forEach(AmqpChannel::flush);
    unflushed.clear();
    unflushedBytes = 0;
    creditChecked = false;
  }

  /** Tells whether the next publish may be read. If not, the connection is resumed when it may. */
  boolean admitsPublish(Connection broker) {
    return creditChecked || connection.jms.hasAllowance() || hasCredit(broker);
  }

  /** Asks anew in front of a body that has waited for its room, as much may have come meanwhile. */
  boolean admitsLargeBody(Connection broker) {
    return connection.jms.hasAllowance() || hasCredit(broker);
  }

  boolean awaitsCredit() {
    return awaitsCredit;
  }

  /** Asked once a batch, in front of a publish, so that consumers and half-sent messages go on. */
  private boolean hasCredit(Connection broker) {
    CompletableFuture<Void> credit = broker.mayPublish();
    String alarm = credit.isDone() ? null : broker.alarm();
    if (toldBlocked != (alarm != null)
        && connection.handshake.clientSupports("connection.blocked")) {
      toldBlocked = alarm != null;
      if (alarm != null) {
        connection.out.method(0, Method.CONNECTION_BLOCKED, new Encoder().putShortString(alarm));
      } else {
        connection.out.method(0, Method.CONNECTION_UNBLOCKED);
      }
    }
    if (alarm != null) {
      // The rest of their bodies is behind this publish, so the alarm must not wait for them.
      connection.channels().forEach(AmqpChannel::suspendIncoming);
    }
    creditChecked = credit.isDone();
    if (!creditChecked && !awaitsCredit) {
      awaitsCredit = true;
      connection.mailbox.after(
          credit,
          (granted, ended) -> {
            if (ended == null) {
              awaitsCredit = false;
              connection.resume();
            }
          });
    }
    return creditChecked;
  }
}
