package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.RESOURCE_ERROR;

import java.util.List;

/** Looks at an open connection now and then, and acts on a client that is dead or in the way. */
final class Watchdog {
  private static final long MIN_TICK_MS = 100;
  private static final long MAX_TICK_MS = 5_000;

  private final AmqpConnection connection;
  private final Heartbeat heartbeat;
  private final Stall sending;
  private final Stall reading;

  Watchdog(AmqpConnection connection) {
    this.connection = connection;
    this.heartbeat = new Heartbeat(connection.out);
    this.sending = new Stall(connection.options.stallTimeoutMs());
    this.reading = new Stall(connection.options.stallTimeoutMs());
  }

  /** Starts, and returns the time in ms between ticks. */
  long start(int heartbeatSeconds) {
    long timeoutMs =
        Math.min(connection.options.consumerTimeoutMs(), connection.options.stallTimeoutMs());
    return Math.min(
        heartbeat.start(heartbeatSeconds),
        Math.min(MAX_TICK_MS, Math.max(MIN_TICK_MS, timeoutMs / 2)));
  }

  void heard() {
    heartbeat.heard();
  }

  void tick(boolean paused) {
    if (paused) {
      heartbeat.heard(); // Its heartbeats are among the bytes that we have not read.
    }
    if (!heartbeat.tick()) {
      connection.cutOff("it missed two heartbeats");
    }
    cutOffIfInTheWay();
    connection.pump.yieldIfStalled();
    List.copyOf(connection.channels()).forEach(AmqpChannel::checkConsumerTimeout);
  }

  /** A large body that has stopped halfway, in either direction, can be neither paged nor freed. */
  private void cutOffIfInTheWay() {
    Arrivals arrivals = connection.arrivals;
    if (sending.tick(
        arrivals.holdsWantedRoom() && !connection.flow.awaitsCredit(), arrivals.receivedBytes())) {
      connection.fail(
          RESOURCE_ERROR.because(
              "it stopped sending in the middle of a large message, whose memory others need"),
          null);
    } else if (reading.tick(
        connection.pump.holdsWantedRoom(), connection.out.largeBodyBytesSent())) {
      connection.cutOff(
          "it stopped reading in the middle of a large message, whose memory others need");
    }
  }
}
