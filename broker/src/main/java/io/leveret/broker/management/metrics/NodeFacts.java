package io.leveret.broker.management.metrics;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.store.Store;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What this node says about itself.
 *
 * @param listeners its open ports by RabbitMQ's protocol names, as they open
 */
public record NodeFacts(
    long startedNs, long diskLimitBytes, Map<String, InetSocketAddress> listeners) {
  public static final String NAME = "leveret@localhost";
  public static final String CLUSTER = "leveret";

  /** Tools choose their behaviour by this, so it names the RabbitMQ that we match. */
  public static final String RABBITMQ_VERSION = "4.2.5";

  public long uptimeMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNs);
  }

  public static boolean hasAlarm(Engine engine, String resource) {
    String alarm = engine.alarm();
    return alarm != null && alarm.endsWith(resource);
  }

  /** Gives -1 if the disk does not say, which must not hide the other figures. */
  public static long freeDiskBytes(Store journal) {
    try {
      return journal.disk().freeBytes();
    } catch (IOException e) {
      return -1;
    }
  }
}
