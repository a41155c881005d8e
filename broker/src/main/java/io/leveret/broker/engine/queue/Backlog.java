package io.leveret.broker.engine.queue;

import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A queue's ready messages: a lane for each priority in use, highest first. */
final class Backlog {
  private final long queueId;
  private final Pager pager;
  private final Lane lowest;
  private Lane[] lanes;

  Backlog(long queueId, Pager pager) {
    this.queueId = queueId;
    this.pager = pager;
    this.lowest = new Lane(queueId, 0, pager);
    this.lanes = new Lane[] {lowest};
  }

  Lane lowest() {
    return lowest;
  }

  Lane[] lanes() {
    return lanes;
  }

  Lane lane(int priority) {
    for (Lane lane : lanes) {
      if (lane.number == priority) {
        return lane;
      }
    }
    Lane added = new Lane(queueId, priority, pager);
    lanes =
        Stream.concat(Stream.of(lanes), Stream.of(added))
            .sorted(Comparator.comparingInt(lane -> -lane.number))
            .toArray(Lane[]::new);
    return added;
  }

  long size() {
    long size = 0;
    for (Lane lane : lanes) {
      size += lane.size();
    }
    return size;
  }

  long bodyBytes() {
    long bytes = 0;
    for (Lane lane : lanes) {
      bytes += lane.bodyBytes();
    }
    return bytes;
  }

  /** Returns the lane of the next message, or null if there is none. */
  @Nullable Lane front() {
    for (Lane lane : lanes) {
      if (lane.size() > 0) {
        return lane;
      }
    }
    return null;
  }

  /** Returns the next entry that a consumer wants, or null. It starts a read if it has to. */
  @Nullable Entry peekFor(QueueConsumer consumer) {
    consumer.waitsForDisk = false;
    for (Lane lane : lanes) {
      Entry entry =
          consumer.cursor == null
              ? peek(lane, Lane.START, consumer)
              : seek(lane, consumer.cursor, consumer);
      if (entry != null || consumer.waitsForDisk) {
        return entry;
      }
    }
    return null;
  }

  private static @Nullable Entry seek(Lane lane, Cursor cursor, QueueConsumer consumer) {
    String correlationId = cursor.correlationId();
    while (true) {
      long from = cursor.position(lane);
      Entry entry =
          peek(lane, correlationId == null ? from : lane.skipTo(correlationId, from), consumer);
      if (entry == null || cursor.wants(entry)) {
        return entry;
      }
      cursor.pass(entry);
    }
  }

  private static @Nullable Entry peek(Lane lane, long fromKey, QueueConsumer consumer) {
    Entry entry = lane.peek(fromKey);
    consumer.waitsForDisk = entry == null && lane.read(fromKey, KeyRanges.NONE);
    return entry;
  }
}
