package io.leveret.broker.engine.queue;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.Message;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The durable part of a batch as bytes: what a prepared transaction keeps in the journal. */
public final class PreparedBatch {
  private static final List<Outcome> OUTCOMES =
      List.of(Outcome.ACK, Outcome.REQUEUE, Outcome.REJECT);

  private PreparedBatch() {}

  public static void write(Batch batch, Encoder out) {
    for (Entry first : batch.publishes()) {
      List<Entry> durable =
          Stream.iterate(first, Objects::nonNull, entry -> entry.sibling)
              .filter(entry -> entry.durable)
              .toList();
      if (!durable.isEmpty()) {
        out.putBoolean(true).putMessage(durable.get(0).message());
        out.putLong(durable.get(0).timeMs).putInt(durable.size());
        durable.forEach(entry -> out.putLong(entry.queue.id()));
      }
    }
    out.putBoolean(false);
    for (Visit visit : batch.visits()) {
      for (Entry entry : visit.settled) {
        if (entry.durable) {
          out.putBoolean(true).putLong(entry.lane.list).putLong(entry.key).putInt(entry.bodyBytes);
          out.putInt(entry.failedAttempts).putByte(OUTCOMES.indexOf(entry.outcome));
        }
      }
    }
    out.putBoolean(false);
  }

  /** Rebuilds a batch on restored queues, and leaves out those that have been deleted since. */
  public static Batch read(Decoder in, Map<Long, MessageQueue> queues, Resources resources) {
    Batch batch = new Batch(resources);
    Interner interner = new Interner();
    while (in.getBoolean()) {
      Message message = in.getMessage(interner);
      long notBeforeMs = in.getLong();
      MessageQueue[] targets =
          IntStream.range(0, in.getInt())
              .mapToObj(i -> queues.get(in.getLong()))
              .filter(Objects::nonNull)
              .toArray(MessageQueue[]::new);
      batch.publish(message, targets, notBeforeMs);
    }
    while (in.getBoolean()) {
      long list = in.getLong();
      long key = in.getLong();
      int bodyBytes = in.getInt();
      int failedAttempts = in.getInt();
      Outcome outcome = OUTCOMES.get(in.getByte());
      MessageQueue queue = queues.get(MessageQueue.ownerOf(list));
      if (queue != null) {
        Entry entry = queue.withhold(list, key, bodyBytes);
        entry.failedAttempts = failedAttempts;
        batch.settle(entry, outcome);
      }
    }
    batch.ignoreLimits();
    batch.charge();
    return batch;
  }
}
