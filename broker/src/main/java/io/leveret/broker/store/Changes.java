package io.leveret.broker.store;

import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes that reach the journal in order, and all or not at all. One thread builds them, and lets
 * go once they are submitted.
 */
public final class Changes {
  private final List<Change> changes = new ArrayList<>();
  private Change.@Nullable Removal lastRemoval;
  private List<StreamStep> steps = List.of();
  private long messageBytes;

  public Changes define(String name, byte[] value) {
    return add(new Change.Definition(name, value));
  }

  public Changes undefine(String name) {
    return add(new Change.Definition(name, null));
  }

  /**
   * Stores a message once; the result takes the lists that it goes into.
   *
   * @param durable false to page it out only until the process ends
   */
  public MessageRecord append(Message message, long enqueuedAtMs, boolean durable) {
    MessageRecord record = new MessageRecord(message, enqueuedAtMs, durable);
    messageBytes += message.size();
    add(record);
    return record;
  }

  public Changes update(long list, long key, int failedAttempts, boolean redelivered) {
    return add(new Change.Update(list, key, MessageRecord.state(failedAttempts, redelivered)));
  }

  public Changes remove(long list, long key) {
    return remove(list, key, key);
  }

  /** Removes whatever the list has from one key to another, both included. */
  public Changes remove(long list, long firstKey, long lastKey) {
    Change.Removal removal = lastRemoval;
    if (removal == null || removal.isFull()) {
      removal = new Change.Removal();
      add(removal);
      lastRemoval = removal;
    }
    removal.add(list, firstKey, lastKey);
    return this;
  }

  public Changes removeList(long list) {
    return remove(list, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  /** Has replicas take a step along with these changes. A single journal ignores it. */
  public Changes add(StreamStep step) {
    steps = Stream.concat(steps.stream(), Stream.of(step)).toList();
    return this;
  }

  /** Returns the steps. One that appends takes the messages that these changes remove. */
  public List<StreamStep> steps() {
    return steps.isEmpty()
        ? steps
        : steps.stream()
            .map(
                step ->
                    step instanceof StreamStep.Append append
                        ? new StreamStep.Append(append.stream(), append.segmentBytes(), removed())
                        : step)
            .toList();
  }

  private List<Long> removed() {
    return changes.stream()
        .flatMap(
            change -> change instanceof Change.Removal removal ? removal.ranges() : Stream.empty())
        .toList();
  }

  public boolean isEmpty() {
    return changes.isEmpty();
  }

  /** Returns the size of the messages that these changes hold in memory. */
  public long messageBytes() {
    return messageBytes;
  }

  /** Returns the size of what {@link #writeTo} writes. */
  public long encodedBytes() {
    long bytes = 0;
    for (Change change : changes) {
      bytes += 1 + Integer.BYTES + change.payloadBytes();
    }
    return bytes;
  }

  /** Encodes them for another journal. */
  public void writeTo(ByteBuffer out) {
    for (Change change : changes) {
      change.writeTo(out.put((byte) change.type().code).putInt(change.payloadBytes()));
    }
  }

  /** Adds the changes that remain in a buffer, which must not change afterwards. */
  public Changes addEncoded(ByteBuffer in) {
    while (in.hasRemaining()) {
      RecordType type = RecordType.of(in.get());
      int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
      if (type == null || length < 0 || length > in.remaining()) {
        throw new MalformedDataException("a change is cut short, or of no known kind");
      }
      add(new Change.Encoded(type, in.slice(in.position(), length)));
      in.position(in.position() + length);
    }
    return this;
  }

  List<Change> list() {
    return changes;
  }

  private Changes add(Change change) {
    changes.add(change);
    lastRemoval = null;
    return this;
  }
}
