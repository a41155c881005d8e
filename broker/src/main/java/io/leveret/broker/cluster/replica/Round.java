package io.leveret.broker.cluster.replica;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.StreamStep;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Changes that every replica applies whole, and their form as log entries: a large round takes
 * several, so that heartbeats get through between them. This is part of the on-disk format.
 */
record Round(List<StreamStep> steps, Changes changes) {
  /** The entry with which a leader's engine starts. It voids the unfinished round before it. */
  static final byte BEGIN = 1;

  /** The first byte of each of a round's entries but the last. */
  static final byte PART = 2;

  static final byte LAST = 3;

  private static final int MAX_ENTRY_BYTES = 1 << 20;
  private static final int APPEND = 1;
  private static final int TRIM = 2;
  private static final int DELETE = 3;

  static List<byte[]> encode(List<Changes> all) {
    Encoder steps = new Encoder();
    long bytes = 1 + Integer.BYTES;
    for (Changes changes : all) {
      changes.steps().forEach(step -> write(step, steps));
      bytes += changes.encodedBytes();
    }
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(bytes + steps.size()));
    out.put(LAST).putInt(steps.size()).put(steps.view());
    all.forEach(changes -> changes.writeTo(out));
    return out.capacity() <= MAX_ENTRY_BYTES ? List.of(out.array()) : split(out.array());
  }

  private static List<byte[]> split(byte[] whole) {
    List<byte[]> entries = new ArrayList<>();
    for (int from = 1, to; from < whole.length; from = to) {
      to = from + Math.min(MAX_ENTRY_BYTES, whole.length - from);
      byte[] entry = Arrays.copyOfRange(whole, from - 1, to);
      entry[0] = to < whole.length ? PART : LAST;
      entries.add(entry);
    }
    return entries;
  }

  static Round decode(List<byte[]> entries) {
    ByteBuffer in = ByteBuffer.wrap(entries.get(0)).position(1);
    if (entries.size() > 1) {
      in = ByteBuffer.allocate(entries.stream().mapToInt(entry -> entry.length - 1).sum());
      for (byte[] entry : entries) {
        in.put(entry, 1, entry.length - 1);
      }
      in.flip();
    }
    byte[] encodedSteps = new Decoder(in).getLongBytes();
    in.position(in.position() + Integer.BYTES + encodedSteps.length);
    List<StreamStep> steps = new ArrayList<>();
    for (Decoder encoded = new Decoder(encodedSteps); encoded.hasMore(); ) {
      steps.add(read(encoded));
    }
    return new Round(steps, new Changes().addEncoded(in));
  }

  private static void write(StreamStep step, Encoder out) {
    out.putLong(step.stream());
    if (step instanceof StreamStep.Append append) {
      out.putByte(APPEND).putLong(append.segmentBytes()).putInt(append.ranges().size());
      append.ranges().forEach(out::putLong);
    } else if (step instanceof StreamStep.Trim trim) {
      out.putByte(TRIM).putLong(trim.segmentBytes());
      out.putLong(trim.maxBytes()).putLong(trim.oldestTimeMs());
    } else {
      out.putByte(DELETE);
    }
  }

  private static StreamStep read(Decoder in) {
    long stream = in.getLong();
    return switch (in.getByte()) {
      case APPEND -> new StreamStep.Append(stream, in.getLong(), in.getList(Decoder::getLong));
      case TRIM -> new StreamStep.Trim(stream, in.getLong(), in.getLong(), in.getLong());
      case DELETE -> new StreamStep.Delete(stream);
      default -> throw new MalformedDataException("there is no such step of a stream");
    };
  }
}
