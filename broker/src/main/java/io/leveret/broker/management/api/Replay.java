package io.leveret.broker.management.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.engine.Mover;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One request to move messages out of a queue: to a queue that it names, or as dead letters each to
 * the queue that it last died in. No other queue gets a copy, and a crash loses and doubles none.
 */
final class Replay {
  private static final int MAX_COUNT = 10_000;
  private static final long COMMIT_BYTES = 1 << 20;

  /** What stays is held until the end, so that it is not met again. This bounds it. */
  private static final int MAX_SKIPPED = 10_000;

  private final Session session;
  private final Mover mover;
  private final String queue;
  private final @Nullable String destination;
  private int moved;
  private int uncommitted;
  private int skipped;

  private Replay(Session session, String queue, @Nullable String destination) {
    this.session = session;
    this.mover = new Mover(session);
    this.queue = queue;
    this.destination = destination;
  }

  static void addTo(Router router, Context broker) {
    router.add(
        "POST /api/queues/:vhost/:name/replay",
        Role.MANAGEMENT,
        request -> {
          MessageQueue queue = broker.queue(request, "name");
          JsonObject asked = request.json();
          String destination = asked.textOrNull("destination");
          if (destination != null
              && (destination.equals(queue.spec().name())
                  || broker.vhost(request).findQueue(destination) == null)) {
            throw new IllegalArgumentException(
                "the destination '" + destination + "' is not another queue in this vhost");
          }
          return broker.inSession(
              request,
              session -> new Replay(session, queue.spec().name(), destination).run(asked, queue));
        });
  }

  private JsonObject run(JsonObject asked, MessageQueue source) {
    try {
      if (asked.has("ids")) {
        asked.words("ids").forEach(id -> move(Reader.take(session, queue, id)));
      } else {
        moveFirst(asked.number("count", MAX_COUNT, 1, MAX_COUNT));
      }
      commit();
    } catch (BrokerException e) {
      throw moved == 0
          ? e
          : e.code().because(e.reason() + "; " + moved + " messages were moved before that");
    } finally {
      mover.undo();
    }
    return JsonObject.of("moved", moved)
        .put("skipped", skipped)
        .put("remaining", source.stats().ready());
  }

  private void moveFirst(int count) {
    try (Reader reader =
        new Reader(session, SubscriptionSpec.of(queue, SubscriptionSpec.Mode.GET))) {
      // Only those that are there now: a replayed message may fail and come straight back.
      long left = reader.backlog();
      for (Delivery next;
          left-- > 0
              && moved + uncommitted < count
              && skipped < MAX_SKIPPED
              && (next = reader.next()) != null; ) {
        move(next);
      }
    }
  }

  private void move(@Nullable Delivery delivery) {
    if (delivery != null
        && add(
            delivery.tag(),
            delivery
                .message()
                .withHeaders(
                    delivery.message().properties().headers().without("x-delivery-count")))) {
      uncommitted++;
    } else {
      skipped++;
    }
    if (mover.bytes() > COMMIT_BYTES) {
      commit();
    }
  }

  private boolean add(long tag, Message message) {
    if (destination != null) {
      return mover.add(tag, message, destination);
    }
    FieldTable headers = message.properties().headers();
    if (!(headers.get("x-death") instanceof List<?> deaths)
        || deaths.isEmpty()
        || !(deaths.get(0) instanceof FieldTable death)
        || !(death.get("queue") instanceof String origin)) {
      return false;
    }
    for (String name : headers.toMap().keySet()) {
      headers =
          name.matches("x-death|x-exception|x-(first|last)-death-.*")
              ? headers.without(name)
              : headers;
    }
    Message clean = message.withHeaders(headers);
    return mover.add(
        tag,
        new Message(addressBefore(death, message.address()), clean.properties(), message.body()),
        origin);
  }

  /** Any publisher can write these headers, so they may be anything. */
  private static Address addressBefore(FieldTable death, Address otherwise) {
    return death.get("exchange") instanceof String exchange
            && death.get("routing-keys") instanceof List<?> keys
            && !keys.isEmpty()
            && keys.get(0) instanceof String key
            && Math.max(exchange.getBytes(UTF_8).length, key.getBytes(UTF_8).length)
                <= Encoder.MAX_SHORT_STRING
        ? Address.of(exchange, key)
        : otherwise;
  }

  private void commit() {
    Context.await(mover.commit());
    moved += uncommitted;
    uncommitted = 0;
  }
}
