package io.leveret.jms.destination;

import jakarta.jms.Destination;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A named destination. It is a JavaBean, since servers configure it as an admin object. */
public abstract class LeveretDestination implements Destination, Serializable {
  private static final long serialVersionUID = 1L;

  private String name;
  private transient volatile @Nullable Location location;

  LeveretDestination(String name) {
    this.name = name;
  }

  LeveretDestination(Location location) {
    this.name = location.shortName();
    this.location = location;
  }

  /** Returns the destination that a message with this address was sent to. */
  public static LeveretDestination at(Location location) {
    if (location.isTemporary()) {
      return location.isQueue()
          ? new LeveretTemporaryQueue(location, null)
          : new LeveretTemporaryTopic(location, null);
    }
    return location.isQueue() ? new LeveretQueue(location) : new LeveretTopic(location);
  }

  /** Returns our destination of the same name as any provider's, with that name checked. */
  public static LeveretDestination from(@Nullable Destination destination) throws JMSException {
    LeveretDestination ours;
    if (destination instanceof LeveretDestination same) {
      ours = same;
    } else if (destination instanceof Queue queue) {
      ours = new LeveretQueue(queue.getQueueName());
    } else if (destination instanceof Topic topic) {
      ours = new LeveretTopic(topic.getTopicName());
    } else {
      throw new InvalidDestinationException(
          "The destination is " + destination + ", not a Queue or a Topic");
    }
    ours.location();
    return ours;
  }

  public Location location() throws InvalidDestinationException {
    Location known = location;
    if (known == null) {
      try {
        known = Location.parse(name, this instanceof Queue);
      } catch (IllegalArgumentException e) {
        throw new InvalidDestinationException(
            "'%.200s' is not a destination: %s".formatted(name, e.getMessage()));
      }
      location = known;
    }
    return known;
  }

  /** Returns the text for AMQP's reply-to, where a plain name means a queue. */
  public String toReplyTo(String targetVhost) throws InvalidDestinationException {
    Location here =
        targetVhost.equals(location().vhost()) ? Location.of(location().address()) : location();
    return here.isQueue() ? here.shortName() : here.path();
  }

  public String getName() {
    return name;
  }

  public void setName(@Nullable String name) {
    this.name = Objects.requireNonNullElse(name, "");
    this.location = null;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof LeveretDestination that && identity().equals(that.identity());
  }

  @Override
  public final int hashCode() {
    return identity().hashCode();
  }

  @Override
  public String toString() {
    return name;
  }

  private String identity() {
    try {
      return location().path();
    } catch (InvalidDestinationException e) {
      return name;
    }
  }
}
