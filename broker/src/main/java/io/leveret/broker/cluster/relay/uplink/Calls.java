package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The requests that have no outcome yet, and those that wait to be written. The uplink's monitor
 * guards it. Outcomes gather in a list, to be announced outside that.
 */
final class Calls {
  private static final int HEADER_BYTES = 1 + 2 * Long.BYTES + Integer.BYTES;

  private final NavigableMap<Long, Call> open = new TreeMap<>();
  private final List<Runnable> outcomes;
  private List<ByteBuffer> unsent = new ArrayList<>();
  private long lastNumber;
  private long heardThrough;
  private long cost;

  Calls(List<Runnable> outcomes) {
    this.outcomes = outcomes;
  }

  /** Returns what the open ones count for in flow control. */
  long cost() {
    return cost;
  }

  void add(Call call) {
    call.number = ++lastNumber;
    if (call.ask.repeat != Ask.Repeat.NEVER) {
      open.put(call.number, call);
      cost += call.cost;
    }
  }

  /** Queues one for the line, and tells whether it is the first to wait. */
  boolean write(Ask ask, long number, long target, Encoder body) {
    Encoder header = new Encoder(HEADER_BYTES).putEnum(ask).putLong(number);
    unsent.add(header.putLong(target).putInt(body.size()).view());
    unsent.add(body.view());
    return unsent.size() == 2;
  }

  /** Takes what has been queued, as a frame. */
  List<ByteBuffer> takeUnsent() {
    List<ByteBuffer> frame = unsent;
    unsent = new ArrayList<>();
    if (!frame.isEmpty()) {
      frame.add(0, new Encoder(Long.BYTES).putLong(heardThrough).view());
    }
    return frame;
  }

  @Nullable Call find(long number) {
    return open.get(number);
  }

  void doneThrough(long number) {
    heardThrough = number;
    for (Call call : List.copyOf(open.headMap(number, true).values())) {
      if (!call.ask.hasResult) {
        succeed(call, Call.NOTHING);
      }
    }
  }

  /** Ends those that earlier leaders carried out, and those that cannot be, and queues the rest. */
  void repeatAfter(long done) {
    for (Call call : List.copyOf(open.values())) {
      // One with a result has ended by now: the leader repeats that before its welcome.
      if (call.ask.repeat == Ask.Repeat.UNLESS_DONE && call.number <= done) {
        succeed(call, Call.NOTHING);
      } else if (call.line != Call.ANY_LINE) {
        finish(call, null, RelayTransaction.overtaken());
      } else {
        write(call.ask, call.number, call.target, call.body);
      }
    }
  }

  void failAll(BrokerException reason) {
    List.copyOf(open.values()).forEach(call -> finish(call, null, reason));
  }

  void succeed(Call call, Decoder result) {
    call.succeeded(result);
    finish(call, result, null);
  }

  void finish(Call call, @Nullable Decoder result, @Nullable BrokerException refusal) {
    open.remove(call.number);
    cost -= call.cost;
    outcomes.add(() -> call.finish(result, refusal));
  }
}
