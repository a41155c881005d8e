package io.leveret.broker.engine.queue;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Message;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One message's place in one queue. The queue's lock guards it while it is ready; once it is
 * delivered, it belongs to whoever will settle it.
 */
public final class Entry {
  static final long NEVER = Long.MAX_VALUE;

  /** The heap that an entry takes, with its slot in a map. */
  static final int BYTES = 120;

  /** Stored as the attempts of a rejected message, so that a crash cannot undo the rejection. */
  static final int REJECTED = (1 << 30) - 1;

  /** The heap that a message takes beyond its bytes. */
  private static final int MESSAGE_OVERHEAD = 160;

  final MessageQueue queue;
  final int bodyBytes;
  Lane lane;
  long key;

  /** Null once the journal alone has it. */
  @Nullable Message message;

  /** How many entries hold the message, if it went to several queues. */
  @Nullable AtomicInteger holders;

  /** The next entry of the same publish, until they are written. */
  @Nullable Entry sibling;

  long enqueuedAtMs;
  long expiresAtMs = NEVER;

  /** When its delay or its retry is due; while it is unsettled, when it was delivered. */
  long timeMs;

  int failedAttempts;
  boolean redelivered;

  /** Whether it must outlive the process. */
  boolean durable;

  /** Whether the journal has it, which is also so for a transient message that was paged out. */
  boolean stored;

  boolean ignoresLimits;
  boolean refused;

  /** Whether it may have been here before, as a dead letter has, and is no duplicate for that. */
  boolean mayRepeat;

  boolean duplicate;
  boolean countsInSharedPrefetch;
  long tag;
  Outcome outcome = Outcome.ACK;
  @Nullable QueueConsumer consumer;
  MessageGroups.@Nullable Group group;
  @Nullable String failure;

  Entry(MessageQueue queue, Lane lane, @Nullable Message message, int bodyBytes) {
    this.queue = queue;
    this.lane = lane;
    this.message = message;
    this.bodyBytes = bodyBytes;
  }

  static long heapBytes(Message message) {
    return MESSAGE_OVERHEAD + (long) message.size();
  }

  /** Returns why its last delivery failed, if the consumer said. */
  public @Nullable String failure() {
    return failure;
  }

  boolean getsIn() {
    return !refused && !duplicate;
  }

  Message message() {
    return requireNonNull(message);
  }

  /** Returns its message's size, or the body's if only the journal has the rest. */
  int knownBytes() {
    return message == null ? bodyBytes : message.size();
  }

  /** Returns the heap that it keeps alive, as if it shared nothing. */
  long weight() {
    return BYTES + (message == null ? 0 : heapBytes(message));
  }

  /** Lets go of the message, and returns the heap that this frees. */
  long dropMessage() {
    Message dropped = message;
    message = null;
    return dropped != null && (holders == null || holders.decrementAndGet() == 0)
        ? heapBytes(dropped)
        : 0;
  }
}
