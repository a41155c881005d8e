package io.leveret.broker.engine.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.store.Changes;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The ids of the last messages that entered a queue, by which it knows a repeat. A batch holds the
 * lock from looking an id up until the journal has its message, so a repeat is never confirmed
 * ahead of the original. Each id takes a slot in a ring, in memory and in the journal.
 */
final class DuplicateWindow {
  static final String ARGUMENT = "x-message-deduplication";
  static final String STATE_PREFIX = "seen/";
  private static final int DEFAULT_SIZE = 10_000;
  private static final int MAX_SIZE = 100_000;

  private record Seen(UUID id, long serial, long timeMs) {}

  final ReentrantLock lock = new ReentrantLock();
  private final int size;
  private final long ttlMs;
  private final Map<UUID, Seen> byId = new HashMap<>();
  private final Map<Long, Seen> bySlot = new HashMap<>();
  private volatile long nextSerial;

  private DuplicateWindow(int size, long ttlMs) {
    this.size = size;
    this.ttlMs = ttlMs;
  }

  /** Returns the window that a queue's arguments ask for, if any. */
  static @Nullable DuplicateWindow of(Arguments arguments) {
    return arguments.flag(ARGUMENT)
        ? new DuplicateWindow(
            (int) arguments.number("x-cache-size", 1, MAX_SIZE).orElse(DEFAULT_SIZE),
            arguments.number("x-cache-ttl", 1, Arguments.MAX_DURATION_MS).orElse(Long.MAX_VALUE))
        : null;
  }

  /**
   * Returns a digest of the message's id, which bounds what a long one costs, or null if it has
   * none.
   */
  static @Nullable UUID idOf(Message message) {
    Object id = message.properties().headers().get(MessageQueue.DUPLICATE_HEADER);
    if (id == null) {
      return null;
    }
    try {
      ByteBuffer digest =
          ByteBuffer.wrap(
              MessageDigest.getInstance("SHA-256")
                  .digest(id instanceof byte[] bytes ? bytes : id.toString().getBytes(UTF_8)));
      return new UUID(digest.getLong(), digest.getLong());
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
  }

  boolean contains(UUID id, long nowMs) {
    Seen seen = byId.get(id);
    return seen != null && nowMs - seen.timeMs < ttlMs;
  }

  /** Remembers an entry's id, for as long as the entry itself would last. */
  void add(UUID id, Entry entry, Changes changes) {
    Seen seen = new Seen(id, nextSerial, entry.enqueuedAtMs);
    put(seen);
    if (entry.durable) {
      Encoder value =
          new Encoder().putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
      changes.define(
          name(entry.queue, seen.serial % size),
          value.putLong(seen.serial).putLong(seen.timeMs).toBytes());
    }
  }

  void restore(byte[] state) {
    Decoder in = new Decoder(state);
    put(new Seen(new UUID(in.getLong(), in.getLong()), in.getLong(), in.getLong()));
  }

  void delete(MessageQueue queue, Changes changes) {
    LongStream.range(0, queue.isDurable() ? Math.min(nextSerial, size) : 0)
        .forEach(slot -> changes.undefine(name(queue, slot)));
  }

  private void put(Seen seen) {
    Seen replaced = bySlot.put(seen.serial % size, seen);
    if (replaced != null) {
      byId.remove(replaced.id, replaced);
    }
    byId.merge(seen.id, seen, (one, other) -> one.serial > other.serial ? one : other);
    nextSerial = Math.max(nextSerial, seen.serial + 1);
  }

  private static String name(MessageQueue queue, long slot) {
    return queue.stateName(STATE_PREFIX + slot);
  }
}
