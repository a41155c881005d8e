package io.leveret.jms;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import io.leveret.jms.destination.LeveretTemporaryQueue;
import io.leveret.jms.destination.LeveretTemporaryTopic;
import io.leveret.jms.destination.Location;
import io.leveret.jms.destination.TemporaryOwner;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Topology;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The temporary queues and topics of one connection. */
final class Temporaries implements TemporaryOwner {
  private final JmsConnection connection;
  private final Set<Location> owned = ConcurrentHashMap.newKeySet();

  Temporaries(JmsConnection connection) {
    this.connection = connection;
  }

  TemporaryQueue createQueue(Channels channels) throws JMSException {
    String name = Location.TEMPORARY_PREFIX + UUID.randomUUID();
    // Pooled sessions do not share a broker connection, so there the queue cannot be exclusive.
    QueueSpec queue = Topology.queue(name, false, !connection.isManaged(), false);
    channels.use(null, session -> BrokerException.await(session.declareQueue(queue)));
    return new LeveretTemporaryQueue(own(Address.of("", name)), this);
  }

  TemporaryTopic createTopic(Channels channels) throws JMSException {
    String name = Location.TEMPORARY_PREFIX + UUID.randomUUID();
    boolean anchored = !connection.isManaged();
    ExchangeSpec exchange =
        new ExchangeSpec(name, "fanout", false, anchored, false, FieldTable.EMPTY);
    channels.use(
        null,
        session -> {
          BrokerException.await(session.declareExchange(exchange));
          if (anchored) {
            anchor(session, name);
          }
          return name;
        });
    return new LeveretTemporaryTopic(own(Address.of(name, "")), this);
  }

  void checkMayConsume(Location location) throws InvalidDestinationException {
    if (location.isTemporary() && !owned.contains(location)) {
      throw new InvalidDestinationException(
          "The temporary destination was deleted, or belongs to another connection");
    }
  }

  @Override
  public void delete(Location temporary) throws JMSException {
    if (owned.contains(temporary)) {
      connection.withChannels(channels -> delete(channels, temporary, true));
    }
  }

  void deleteAll() throws JMSException {
    for (Location temporary : owned) {
      connection.withChannels(channels -> delete(channels, temporary, false));
    }
  }

  private void delete(Channels channels, Location temporary, boolean ifUnused) throws JMSException {
    String name = temporary.entity();
    channels.use(
        null,
        session -> {
          BrokerException.await(session.deleteQueue(name, ifUnused, false));
          if (!temporary.isQueue()) {
            deleteTopic(session, name, ifUnused);
          }
          return name;
        });
    owned.remove(temporary);
  }

  private void deleteTopic(Session session, String name, boolean ifUnused) {
    try {
      BrokerException.await(session.deleteExchange(name, ifUnused));
    } catch (BrokerException e) {
      if (e.code() == ReplyCode.PRECONDITION_FAILED && !connection.isManaged()) {
        anchor(session, name);
      }
      throw e;
    }
  }

  /** Ties a topic to an exclusive queue that holds nothing, so it goes even if its client dies. */
  private static void anchor(Session session, String name) {
    BrokerException.await(
        session.declareQueue(
            new QueueSpec(name, false, true, false, FieldTable.EMPTY.with("x-max-length", 0))));
    BrokerException.await(session.bind(Binding.toQueue(name, name, "")));
  }

  private Location own(Address address) {
    Location location = Location.of(address);
    owned.add(location);
    return location;
  }
}
