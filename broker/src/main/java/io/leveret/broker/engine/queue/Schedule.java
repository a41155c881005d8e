package io.leveret.broker.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.engine.stats.DelayedMessage;
import io.leveret.broker.message.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue's delayed messages. A key is the due time followed by a serial number, so the lanes are
 * sorted by time and page like any other. A lane takes only as many messages as there are serial
 * numbers, and none after a restart, so no key repeats.
 */
final class Schedule {
  /** Lower lane numbers are priorities. */
  static final int FIRST_LANE = 256;

  private static final int SERIAL_BITS = 20;
  private static final long LAST_SERIAL = (1L << SERIAL_BITS) - 1;
  private static final long LATEST_MS = (Long.MAX_VALUE >> SERIAL_BITS) - 1;

  private final long queueId;
  private final Pager pager;
  private final List<Lane> lanes = new ArrayList<>();
  private @Nullable Lane filling;
  private long serial;

  /** Reads have covered keys up to this time, so no new key may fall before it. */
  private long readThroughMs;

  Schedule(long queueId, Pager pager) {
    this.queueId = queueId;
    this.pager = pager;
  }

  List<Lane> lanes() {
    return lanes;
  }

  Lane addLane(int number) {
    Lane lane = new Lane(queueId, number, pager);
    lanes.add(lane);
    return lane;
  }

  /** Gives an entry its place. It waits there once it is put back into its lane. */
  void reserve(Entry entry, long dueMs) {
    if (filling == null || serial > LAST_SERIAL) {
      lanes.removeIf(Lane::isUnused);
      Set<Integer> used = lanes.stream().map(lane -> lane.number).collect(Collectors.toSet());
      filling =
          addLane(
              IntStream.range(FIRST_LANE, 1 << Lane.NUMBER_BITS)
                  .filter(number -> !used.contains(number))
                  .findFirst()
                  .orElseThrow());
      serial = 0;
    }
    entry.lane = filling;
    entry.key = Math.min(LATEST_MS, Math.max(dueMs, readThroughMs + 1)) << SERIAL_BITS | serial++;
    filling.hold(entry);
  }

  /** Takes the earliest entry if it is due and in memory. It starts a read if it has to. */
  @Nullable Entry pollDue(long nowMs) {
    Lane lane = earliest();
    if (lane == null || headMs(lane) > nowMs) {
      return null;
    }
    Entry entry = lane.peek(Lane.START);
    if (entry == null) {
      readThroughMs = Math.max(readThroughMs, nowMs);
      lane.read(Lane.START, nowMs << SERIAL_BITS | LAST_SERIAL);
    } else {
      lane.take(entry);
    }
    return entry;
  }

  long size() {
    long size = 0;
    for (Lane lane : lanes) {
      size += lane.size();
    }
    return size;
  }

  /** Shows the messages that are due first. */
  CompletableFuture<List<DelayedMessage>> preview(int count) {
    CompletableFuture<Stream<Map.Entry<Long, Message>>> all = completedFuture(Stream.empty());
    for (Lane lane : lanes) {
      all =
          all.thenCombine(
              lane.preview(count), (some, more) -> Stream.concat(some, more.entrySet().stream()));
    }
    return all.thenApply(
        found ->
            found
                .sorted(Map.Entry.comparingByKey())
                .limit(count)
                .map(next -> new DelayedMessage(next.getKey() >> SERIAL_BITS, next.getValue()))
                .toList());
  }

  long nextDueMs() {
    Lane lane = earliest();
    return lane == null ? Entry.NEVER : headMs(lane);
  }

  private @Nullable Lane earliest() {
    Lane earliest = null;
    for (int i = 0; i < lanes.size(); i++) {
      Lane lane = lanes.get(i);
      if (lane.size() > 0 && (earliest == null || headMs(lane) < headMs(earliest))) {
        earliest = lane;
      }
    }
    return earliest;
  }

  private static long headMs(Lane lane) {
    return lane.firstKey() >> SERIAL_BITS;
  }
}
