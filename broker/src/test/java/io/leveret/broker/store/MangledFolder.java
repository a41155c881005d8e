package io.leveret.broker.store;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.util.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/**
 * The format fixture with edits that a fuzzer chose, and with checksums that fit them, so that the
 * damage reaches the parsers.
 */
public final class MangledFolder {
  /** What may be edited. */
  public enum Part {
    JOURNAL_HEADER,
    RECORD,
    DEFINITION,
    STREAM_HEADER,
    CHUNK,
    STREAM_INDEX
  }

  /** Which piece, how, where in it, and with what. */
  private static final int EDIT_BYTES = 4;

  private static final long[] EDGES = {0, -1, 1, Long.MAX_VALUE, Long.MIN_VALUE, 1 << 30};
  private static final String STREAM = "stream-65546-0000000000000000000";
  private static final List<Piece> FIXTURE = new ArrayList<>();

  /** What one checksum covers. */
  @SuppressWarnings("ArrayRecordComponent") // Pieces are never compared.
  private record Piece(String file, Part part, byte[] bytes) {}

  static {
    for (String file : List.of(Segment.name(5), Segment.name(6))) {
      byte[] bytes = resource(file);
      FIXTURE.add(
          new Piece(file, Part.JOURNAL_HEADER, Arrays.copyOf(bytes, SegmentHeader.BYTES - 4)));
      ByteBuffer in = ByteBuffer.wrap(bytes).position(SegmentHeader.BYTES);
      for (int length;
          in.remaining() > 8 && (length = in.getInt()) > 0 && length <= in.remaining() - 4; ) {
        int checksum = in.getInt();
        byte[] record = Bytes.take(in, length);
        if ((checksum(record) ^ in.getInt(20)) == checksum) {
          boolean defines = RecordType.of(record[0]) == RecordType.DEFINE;
          FIXTURE.add(new Piece(file, defines ? Part.DEFINITION : Part.RECORD, record));
        }
      }
    }
    for (String file : List.of(STREAM + "0.seg", STREAM + "2.seg")) {
      ByteBuffer in = ByteBuffer.wrap(resource(file));
      FIXTURE.add(new Piece(file, Part.STREAM_HEADER, Bytes.take(in, 28)));
      for (in.getInt(); in.hasRemaining(); ) {
        in.getInt();
        FIXTURE.add(new Piece(file, Part.CHUNK, Bytes.take(in, in.getInt(in.position()) - 4)));
      }
    }
    FIXTURE.add(
        new Piece(
            STREAM + "0.idx", Part.STREAM_INDEX, Arrays.copyOf(resource(STREAM + "0.idx"), 24)));
  }

  private MangledFolder() {}

  public static FaultyDisk of(byte[] edits, Part first, Part... more) {
    Set<Part> parts = EnumSet.of(first, more);
    List<Piece> pieces = new ArrayList<>(FIXTURE);
    int[] open =
        IntStream.range(0, pieces.size()).filter(i -> parts.contains(pieces.get(i).part)).toArray();
    for (int at = 0; at + EDIT_BYTES <= Math.min(edits.length, 16 * EDIT_BYTES); at += EDIT_BYTES) {
      int which = open[(edits[at] & 0xff) % open.length];
      Piece old = pieces.get(which);
      pieces.set(
          which,
          new Piece(
              old.file,
              old.part,
              edit(old.bytes, edits[at + 1] & 7, edits[at + 2] & 0xff, edits[at + 3])));
    }
    return assemble(pieces);
  }

  private static byte[] edit(byte[] old, int how, int where, byte value) {
    int at = where % old.length;
    long edge = EDGES[(value & 0xff) % EDGES.length];
    ByteBuffer wide = ByteBuffer.wrap(Arrays.copyOf(old, old.length + Long.BYTES));
    switch (how) {
      case 0 -> {
        return Arrays.copyOf(old, at + 1);
      }
      case 1 -> {
        return wide.put(old.length, value).array();
      }
      case 2 -> wide.putLong(at, edge);
      case 3 -> wide.putInt(at, (int) (value < 0 ? edge >> 32 : edge));
      case 4 -> wide.put(at, (byte) (old[at] + (value < 0 ? -1 : 1)));
      default -> wide.put(at, value);
    }
    return Arrays.copyOf(wide.array(), old.length);
  }

  private static FaultyDisk assemble(List<Piece> pieces) {
    Map<String, Encoder> files = new TreeMap<>();
    int salt = 0;
    long growth = 0;
    for (int i = 0; i < pieces.size(); i++) {
      Piece piece = pieces.get(i);
      Encoder out = files.computeIfAbsent(piece.file, name -> new Encoder());
      byte[] bytes = piece.bytes;
      switch (piece.part) {
        case JOURNAL_HEADER -> {
          ByteBuffer header = ByteBuffer.wrap(Arrays.copyOf(bytes, SegmentHeader.BYTES - 4));
          header.putLong(24, header.getLong(24) + growth); // Where the segment before it ends.
          salt = header.getInt(20);
          out.putRaw(header.array()).putInt(checksum(header.array()));
        }
        case RECORD, DEFINITION -> {
          growth += bytes.length - FIXTURE.get(i).bytes.length;
          out.putInt(bytes.length).putInt(checksum(bytes) ^ salt).putRaw(bytes);
        }
        case CHUNK -> out.putInt(checksum(bytes)).putRaw(bytes);
        case STREAM_HEADER, STREAM_INDEX -> out.putRaw(bytes).putInt(checksum(bytes));
      }
    }
    FaultyDisk disk = new FaultyDisk(new Random(1));
    files.forEach((name, out) -> disk.put(name, out.toBytes()));
    return disk;
  }

  private static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  private static byte[] resource(String file) {
    try (InputStream in = MangledFolder.class.getResourceAsStream("/data-format-1/" + file)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
