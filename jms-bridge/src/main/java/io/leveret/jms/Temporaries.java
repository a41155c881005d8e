package io.leveret.jms;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueSpec;
import io.leveret.jms.destination.LeveretTemporaryQueue;
import io.leveret.jms.destination.LeveretTemporaryTopic;
import io.leveret.jms.destination.Location;
import io.leveret.jms.destination.TemporaryOwner;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Topology;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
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
    channels.use(null, session -> Failures.await(session.declareQueue(queue)));
    return new LeveretTemporaryQueue(own(Address.of("", name)), this);
  }

  TemporaryTopic createTopic(Channels channels) throws JMSException {
    String name = Location.TEMPORARY_PREFIX + UUID.randomUUID();
    ExchangeSpec exchange = new ExchangeSpec(name, "fanout", false, false, false, FieldTable.EMPTY);
    channels.use(null, session -> Failures.await(session.declareExchange(exchange)));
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
          CompletableFuture<?> deleted =
              temporary.isQueue()
                  ? session.deleteQueue(name, ifUnused, false)
                  : session.deleteExchange(name, ifUnused);
          return Failures.await(deleted);
        });
    owned.remove(temporary);
  }

  private Location own(Address address) {
    Location location = Location.of(address);
    owned.add(location);
    return location;
  }
}
