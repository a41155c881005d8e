package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node's session on the engine. For its line's loop. */
final class HostedSession {
  final Session session;
  final Guests.Guest guest;
  private final long id;
  private final Interner interner = new Interner();

  /** The deliveries whose failure would be their last, and so may be explained, by tag. */
  private final Map<Long, Delivery> lastAttempts = new HashMap<>();

  private long published;
  private int prefetch;
  private boolean refusalIsFatal;
  private @Nullable BrokerException broken;

  HostedSession(long id, Guests.Guest guest) {
    this.id = id;
    this.guest = guest;
    this.session = guest.connection().openSession();
  }

  void configure(Decoder in) {
    int channel = in.getInt();
    boolean confirms = in.getBoolean();
    if (channel > 0) {
      session.describe(channel, confirms);
    }
    int limit = in.getInt();
    if (limit != prefetch) {
      prefetch = limit;
      session.limitPrefetch(limit);
    }
    refusalIsFatal = in.getBoolean();
    broken = in.hasMore() ? RelayFields.getRefusal(in) : broken;
  }

  /** Tells whether its client takes a refusal as AMQP gives it, and not as a rollback. */
  boolean isChannel() {
    return refusalIsFatal;
  }

  void checkIntact() {
    if (broken != null) {
      throw broken;
    }
  }

  void serve(Request request) {
    Decoder in = request.in();
    if (request.ask() != Ask.SETTLE) {
      checkIntact();
    }
    switch (request.ask()) {
      case PUBLISH -> publish(request);
      case SEND -> {
        CompletableFuture<Void> sent = send(read(in));
        published++;
        Request.check(sent);
      }
      case TRY_SEND -> trySend(read(in));
      case SETTLE -> {
        while (in.hasMore() && broken == null) {
          settle(RelayFields.Settle.read(in));
        }
        session.flush();
      }
      case CHECK_TIMEOUT -> {
        try {
          session.checkConsumerTimeout();
        } catch (BrokerException refusal) {
          refuseLate(request, refusal);
        }
      }
      default -> TopologyRequests.serve(request, session);
    }
  }

  RelayFields.Publish read(Decoder in) {
    return RelayFields.Publish.read(in, interner);
  }

  void delivered(Delivery delivery, @Nullable RetryPolicy retry) {
    if (retry != null && retry.endsWith(delivery)) {
      lastAttempts.put(delivery.tag(), delivery);
    }
  }

  /** Forgets a subscription's deliveries that have gone back. */
  void recalled(long tag) {
    lastAttempts.remove(tag);
  }

  void settle(RelayFields.Settle settle) {
    Delivery last = lastAttempts.isEmpty() ? null : lastAttempts.remove(settle.tag());
    if (last != null && !settle.cause().isEmpty()) {
      last.explainFailure(settle.cause());
    }
    switch (settle.outcome()) {
      case ACK -> session.ack(settle.tag(), false);
      case REQUEUE -> session.nack(settle.tag(), false, true);
      case REJECT -> session.nack(settle.tag(), false, false);
      case RELEASE -> session.release(settle.tag());
    }
  }

  private void publish(Request request) {
    Outcomes outcomes = new Outcomes(request);
    int count = request.in().getInt();
    for (int place = 0; place < count; place++) {
      RelayFields.Publish next = read(request.in());
      try {
        session.publish(next.message(), next.isMandatory(), next.notBeforeMs());
        outcomes.add(next, place, ++published);
      } catch (BrokerException refusal) {
        session.flush(outcomes);
        refuseLate(request, refusal);
        if (broken != null) {
          outcomes.nack(place, count - 1);
          break;
        }
        outcomes.nack(place, place);
      }
      if (session.batchBytes() > Session.FULL_BATCH_BYTES) {
        session.flush(outcomes);
      }
    }
    session.flush(outcomes);
    outcomes.close();
  }

  private CompletableFuture<Void> send(RelayFields.Publish publish) {
    return session.send(publish.message(), publish.isMandatory(), publish.notBeforeMs());
  }

  private void trySend(RelayFields.Publish publish) {
    session.enlist(guest.connection().begin());
    try {
      Request.check(send(publish));
    } finally {
      session.retract();
    }
  }

  private void refuseLate(Request request, BrokerException refusal) {
    broken = refusalIsFatal ? refusal : null;
    request.note(RelayFields.putRefusal(Reply.REFUSED_LATE.about(id, new Encoder()), refusal));
  }
}
