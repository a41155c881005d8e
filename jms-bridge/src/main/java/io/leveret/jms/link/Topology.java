package io.leveret.jms.link;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import io.leveret.jms.destination.Location;
import jakarta.jms.InvalidDestinationException;
import org.jspecify.annotations.Nullable;

/** Declares what a destination names. What exists already is used as it is. */
public final class Topology {
  private Topology() {}

  /** Describes a queue that orders by JMS priority. */
  public static QueueSpec queue(
      String name, boolean durable, boolean exclusive, boolean autoDelete) {
    return new QueueSpec(name, durable, exclusive, autoDelete, FieldTable.EMPTY)
        .withArgument(QueueSpec.JMS_PRIORITY, true);
  }

  /** Returns the queue, or null if there is none. */
  public static @Nullable QueueInfo find(Session session, String queue) {
    try {
      return BrokerException.await(session.inspectQueue(queue));
    } catch (BrokerException e) {
      rethrowUnlessMissing(e);
      return null;
    }
  }

  static void ensure(Session session, Location location) throws InvalidDestinationException {
    String name = location.entity();
    if (!location.isQueue()) {
      ensureExchange(session, name);
      return;
    }
    if (find(session, name) == null) {
      checkMayCreate(name);
      QueueSpec spec =
          location.offset() == null
              ? queue(name, true, false, false)
              : QueueSpec.durable(name).withArgument("x-queue-type", "stream");
      BrokerException.await(session.declareQueue(spec));
    }
    Address binding = location.binding();
    if (binding != null) {
      ensureExchange(session, binding.exchange());
      BrokerException.await(
          session.bind(Binding.toQueue(binding.exchange(), name, binding.routingKey())));
    }
  }

  private static void ensureExchange(Session session, String name)
      throws InvalidDestinationException {
    try {
      BrokerException.await(session.inspectExchange(name));
    } catch (BrokerException e) {
      rethrowUnlessMissing(e);
      checkMayCreate(name);
      BrokerException.await(session.declareExchange(ExchangeSpec.durable(name, "topic")));
    }
  }

  /** Such names belong to a connection or to the broker: nobody would read a new one. */
  private static void checkMayCreate(String name) throws InvalidDestinationException {
    if (name.isEmpty() || name.startsWith(Location.TEMPORARY_PREFIX) || name.startsWith("amq.")) {
      throw new InvalidDestinationException(
          "The destination '" + name + "' does not exist, or no longer does");
    }
  }

  private static void rethrowUnlessMissing(BrokerException e) {
    if (e.code() != ReplyCode.NOT_FOUND) {
      throw e;
    }
  }
}
