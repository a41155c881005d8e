package io.leveret.jms.link;

import io.leveret.broker.message.FieldTable;
import io.leveret.broker.selector.JmsHeaders;
import io.leveret.broker.selector.Selector;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.jms.destination.Location;
import io.leveret.jms.message.MessageWriter;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer reads: a queue, or a subscription to a topic, which is a queue bound to its
 * exchange.
 *
 * @param notFrom the origin whose own messages a topic leaves out, for {@code noLocal}
 * @param queue the name of the queue that is read
 */
public record Source(
    Location location,
    @Nullable String selector,
    @Nullable String notFrom,
    String queue,
    boolean durable,
    boolean shared) {
  /** The queue argument that records what a named subscription was made for. */
  private static final String DEFINITION = "x-jms-subscription";

  private static final String UNNAMED = "jms.subscription.";
  private static final String SHARED = "x-jms-shared";

  /** Reads a queue, or a topic through a subscription that ends with its last consumer. */
  public static Source of(Location location, @Nullable String selector, @Nullable String notFrom)
      throws JMSException {
    String queue = location.isQueue() ? location.entity() : UNNAMED + UUID.randomUUID();
    return new Source(location, checked(selector), notFrom, queue, false, true);
  }

  /** Makes it a subscription that is known by a name, and by the client id if there is one. */
  public Source named(
      @Nullable String clientId, @Nullable String name, boolean isDurable, boolean isShared)
      throws JMSException {
    if (location.isQueue()) {
      throw new InvalidDestinationException(
          "A subscription needs a topic, and '" + queue + "' is a queue");
    }
    return new Source(
        location, selector, notFrom, queueOf(clientId, name, isDurable), isDurable, isShared);
  }

  /** Deletes a durable subscription, in the first of the vhosts in use that has it. */
  public static void unsubscribe(Channels channels, @Nullable String clientId, String name)
      throws JMSException {
    String queue = queueOf(clientId, name, true);
    for (String vhost : channels.link().vhosts()) {
      if (channels.use(vhost, session -> deleteIfThere(session, queue))) {
        return;
      }
    }
    throw new InvalidDestinationException("There is no durable subscription '" + name + "'");
  }

  boolean isNamed() {
    return !location.isQueue() && !isUnnamed(queue);
  }

  static boolean isUnnamed(String queue) {
    return queue.startsWith(UNNAMED);
  }

  /** Returns the same stream, from another offset. */
  public Source from(long offset) {
    Location moved =
        new Location(
            location.address(), location.vhost(), location.binding(), Long.toString(offset));
    return new Source(moved, selector, notFrom, queue, durable, shared);
  }

  /** Declares and binds what is missing, and describes the subscription to open. */
  SubscriptionSpec prepare(
      Session session, SubscriptionSpec.Mode mode, @Nullable RetryPolicy retry, Link link)
      throws JMSException {
    Topology.ensure(session, location);
    FieldTable arguments = FieldTable.EMPTY;
    String offset = location.offset();
    if (!location.isQueue()) {
      subscribeToTopic(session, link);
    } else if (selector != null) {
      arguments = arguments.with(SubscriptionSpec.SELECTOR, selector);
    }
    if (offset != null) {
      arguments = arguments.with(SubscriptionSpec.STREAM_OFFSET, streamOffset(offset));
    } else if (mode != SubscriptionSpec.Mode.BROWSE) {
      arguments = arguments.with(SubscriptionSpec.GROUPS, true);
    }
    // JMS does not limit what a consumer leaves unacknowledged, but a stream demands a number.
    return new SubscriptionSpec(
        queue, mode, false, !shared, offset == null ? 0 : 65_535, arguments, retry);
  }

  private void subscribeToTopic(Session session, Link link) throws JMSException {
    String filter = selector;
    if (notFrom != null) {
      String others =
          "(%1$s IS NULL OR %1$s <> '%2$s')"
              .formatted(MessageWriter.ORIGIN, notFrom.replace("'", "''"));
      filter = filter == null ? others : others + " AND (" + filter + ")";
    }
    String definition = filter == null ? location.path() : location.path() + " WHERE " + filter;
    // Standard AMQP cannot read a queue's arguments, but it has no named subscriptions either.
    QueueInfo found = link.home().isPlainAmqp() ? null : Topology.find(session, queue);
    if (found != null) {
      FieldTable recorded = found.spec().arguments();
      if (!Boolean.valueOf(shared).equals(recorded.get(SHARED))) {
        throw new JMSException(
            "The subscription '%s' exists, and is %s"
                .formatted(queue, shared ? "not shared" : "shared"));
      } else if (!shared && found.consumers() > 0) {
        throw new JMSException(
            "The subscription '" + queue + "' is not shared, and already has a consumer");
      } else if (!definition.equals(recorded.get(DEFINITION))) {
        delete(session, found);
      }
    }
    BrokerException.await(
        session.declareQueue(
            Topology.queue(queue, durable, false, !durable)
                .withArgument(DEFINITION, definition)
                .withArgument(SHARED, shared)));
    FieldTable arguments =
        filter == null
            ? FieldTable.EMPTY
            : FieldTable.EMPTY.with(SubscriptionSpec.SELECTOR, filter);
    BrokerException.await(
        session.bind(
            new Binding(
                location.entity(), queue, false, location.address().routingKey(), arguments)));
  }

  private static boolean deleteIfThere(Session session, String queue) throws JMSException {
    QueueInfo found = Topology.find(session, queue);
    if (found != null) {
      delete(session, found);
    }
    return found != null;
  }

  private static void delete(Session session, QueueInfo subscription) throws JMSException {
    if (subscription.consumers() > 0) {
      throw new JMSException(
          "The subscription '"
              + subscription.name()
              + "' has a consumer, so it cannot be changed or deleted");
    }
    BrokerException.await(session.deleteQueue(subscription.name(), true, false));
  }

  private static String queueOf(@Nullable String clientId, @Nullable String name, boolean durable)
      throws InvalidDestinationException {
    // The client id's dots are escaped, so that no two pairs give one name.
    String client = clientId == null ? "" : clientId.replace("%", "%25").replace(".", "%2E");
    String queue = (durable ? "jms.durable." : "jms.shared.") + client + "." + name;
    if (name == null || name.isEmpty() || !JmsHeaders.fitsProperty(queue)) {
      throw new InvalidDestinationException(
          "A subscription needs a name, of at most 240 bytes with its client id");
    }
    return queue;
  }

  private static Object streamOffset(String offset) throws InvalidDestinationException {
    try {
      if (offset.matches("\\d{1,18}")) {
        return Long.valueOf(offset);
      }
      return offset.contains("T") ? Instant.parse(offset) : offset;
    } catch (DateTimeParseException e) {
      throw new InvalidDestinationException(
          "The offset '" + offset + "' is not a time such as 2030-01-31T12:00:00Z");
    }
  }

  private static @Nullable String checked(@Nullable String selector)
      throws InvalidSelectorException {
    if (selector == null || selector.isBlank()) {
      return null;
    }
    try {
      Selector.compile(selector);
      return selector;
    } catch (IllegalArgumentException e) {
      throw new InvalidSelectorException(e.getMessage());
    }
  }
}
