package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.cluster.net.Line;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.session.BrokerException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one line from a leader. For the uplink's loop. */
final class Replies implements Line.Listener {
  private final Uplink uplink;
  private final Line line;
  private final Runnable closed;
  private final Interner interner = new Interner();

  Replies(Uplink uplink, Line line, Runnable closed) {
    this.uplink = uplink;
    this.line = line;
    this.closed = closed;
  }

  @Override
  public void frame(Decoder in) {
    uplink.change(
        () -> {
          while (in.hasMore()) {
            take(Reply.read(in), in.getLong(), in);
          }
        });
  }

  private void take(Reply reply, long id, Decoder in) {
    Calls calls = uplink.calls;
    switch (reply) {
      case WELCOME -> uplink.attach(line, id, in.getBoolean());
      case DONE -> calls.doneThrough(id);
      case RESULT -> {
        Decoder result = in.nested();
        with(calls.find(id), call -> calls.succeed(call, result));
      }
      case REFUSED -> {
        BrokerException refusal = RelayFields.getRefusal(in);
        with(calls.find(id), call -> calls.finish(call, null, refusal));
      }
      case RETURNED -> {
        int place = in.getInt();
        with(calls.find(id), call -> uplink.outcomes.add(() -> call.returned(place)));
      }
      case NACKED -> {
        int first = in.getInt();
        int last = in.getInt();
        with(calls.find(id), call -> call.nacked(first, last));
      }
      case REFUSED_LATE -> {
        BrokerException refusal = RelayFields.getRefusal(in);
        with(uplink.sessions.get(id), session -> session.refusedLate(refusal));
      }
      case ENDED -> {
        BrokerException reason = RelayFields.getRefusal(in);
        with(uplink.connections.get(id), connection -> connection.end(reason));
      }
      case DELIVERY -> {
        int round = in.getInt();
        RelayDelivery delivery = RelayDelivery.read(in, uplink.lineNumber(), interner);
        with(uplink.subscriptions.get(id), subscription -> subscription.arrived(round, delivery));
      }
      case DRAINED -> {
        long question = in.getLong();
        with(uplink.subscriptions.get(id), subscription -> subscription.drained(question));
      }
      case CANCELLED -> with(uplink.subscriptions.get(id), RelaySubscription::cancelledByLeader);
      case ALARM -> {
        String alarm = in.getLongString();
        uplink.room.leaderAlarm = alarm.isEmpty() ? null : alarm;
      }
    }
  }

  /** A reply may cross the request that ends what it is about. */
  private static <T> void with(@Nullable T subject, Consumer<T> action) {
    if (subject != null) {
      action.accept(subject);
    }
  }

  @Override
  public void closed() {
    uplink.detach(line);
    closed.run();
  }
}
