package io.leveret.broker.store.stream;

import io.leveret.broker.message.Interner;
import io.leveret.broker.store.UnreadableJournalException;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One file of a stream. Its header says where the segment before it ends. */
final class StreamSegment {
  static final int HEADER_BYTES = 32;
  private static final long MAGIC = 0x4c45_5645_5245_5453L; // "LEVERETS"
  private static final int FORMAT_VERSION = 1;

  final long firstOffset;
  volatile long bytes = HEADER_BYTES;
  long lastTimeMs;
  private final Disk disk;
  private final String name;
  private final String indexName;

  /** Kept only while the segment is being written. */
  private @Nullable SparseIndex growing;

  StreamSegment(Disk disk, long streamId, long firstOffset) {
    this.disk = disk;
    this.firstOffset = firstOffset;
    String stem = stem(streamId, firstOffset);
    this.name = stem + ".seg";
    this.indexName = stem + ".idx";
  }

  static String stem(long streamId, long firstOffset) {
    return String.format(Locale.ROOT, "stream-%d-%020d", streamId, firstOffset);
  }

  void create(@Nullable StreamSegment previous) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES).putLong(MAGIC).putInt(FORMAT_VERSION);
    header
        .putLong(previous == null ? 0 : previous.bytes)
        .putLong(previous == null ? 0 : previous.lastTimeMs);
    try (DiskFile file = disk.open(name)) {
      file.write(header.putInt(Chunk.checksum(header, 0, header.position())).flip(), 0);
    }
    growing = new SparseIndex();
  }

  /** Checks a recovered segment, whose length is known, and tells the one before it its own. */
  void check(@Nullable StreamSegment previous) throws IOException {
    try (DiskFile file = disk.open(name)) {
      if (file.size() < bytes) {
        throw damaged(file.size(), "the file ends there");
      }
      ByteBuffer header = read(file, 0, HEADER_BYTES);
      int checksumAt = HEADER_BYTES - Integer.BYTES;
      if (header.getLong() != MAGIC
          || header.getInt(checksumAt) != Chunk.checksum(header, 0, checksumAt)) {
        throw damaged(0, "its header fails its checksum");
      }
      int version = header.getInt();
      if (version > FORMAT_VERSION) {
        throw UnreadableJournalException.newer(disk.describe(name), version, FORMAT_VERSION);
      }
      if (previous != null) {
        previous.bytes = header.getLong();
        previous.lastTimeMs = header.getLong();
        if (previous.bytes <= HEADER_BYTES) {
          throw damaged(0, "its header is malformed");
        }
      }
    }
  }

  /** Checks that a sealed segment reaches the next one, so that no file is missing between them. */
  void checkEndsAt(long nextOffset) throws IOException {
    SparseIndex saved = savedIndex();
    SparseIndex.Mark from = saved == null ? start() : saved.before(nextOffset, 0);
    long end = walk(from, mark -> {});
    if (end != nextOffset) {
      throw damaged(
          bytes, "the messages from offset " + end + " to " + nextOffset + " are missing");
    }
  }

  /** Writes chunks after the last, and tells whether they are cached. Nobody reads them yet. */
  boolean write(List<ByteBuffer> chunks) throws IOException {
    return disk.write(name, chunks, bytes);
  }

  /** Makes the next chunk that was written a part of the segment. */
  void extend(Chunk written) {
    long position = bytes;
    if (growing != null) {
      growing.offer(new SparseIndex.Mark(written.firstOffset(), lastTimeMs, position));
    }
    bytes = position + written.bytes();
    lastTimeMs = written.lastTimeMs();
  }

  void sync() throws IOException {
    try (DiskFile file = disk.open(name)) {
      file.sync();
    }
  }

  /** Ends the writing, and saves the index. */
  void seal() throws IOException {
    sync();
    save(growing != null ? growing : scan());
    growing = null;
  }

  /** Forgets an index that a run which crashed may have saved for chunks since written over. */
  void reopen() throws IOException {
    disk.delete(indexName);
  }

  SparseIndex index(boolean sealed) throws IOException {
    if (!sealed) {
      growing = growing != null ? growing : scan();
      return growing;
    }
    SparseIndex saved = savedIndex();
    return saved != null ? saved : save(scan());
  }

  private @Nullable SparseIndex savedIndex() throws IOException {
    try (DiskFile file = disk.open(indexName)) {
      return SparseIndex.decode(read(file, 0, (int) Math.min(file.size(), bytes)), start(), bytes);
    }
  }

  /** Checks and decodes the chunk whose header has been read at a position. */
  List<StreamMessage> messagesAt(DiskFile file, long position, Chunk header, Interner interner)
      throws IOException {
    List<StreamMessage> messages = header.decode(read(file, position, header.bytes()), interner);
    if (messages == null) {
      throw damaged(position, "the chunk there fails its checksum or is malformed");
    }
    return messages;
  }

  /** Returns the header of the chunk at a position, which must start at a known offset. */
  Chunk headerAt(DiskFile file, long position, long offset) throws IOException {
    Chunk header = Chunk.header(read(file, position, Chunk.HEADER_BYTES));
    if (header.firstOffset() != offset || !header.isPlausible(bytes - position)) {
      throw damaged(position, "the chunk for offset " + offset + " is not there");
    }
    return header;
  }

  DiskFile open() throws IOException {
    return disk.open(name);
  }

  void delete() throws IOException {
    disk.delete(indexName);
    disk.delete(name);
  }

  UnreadableJournalException damaged(long position, String what) {
    return UnreadableJournalException.damaged(disk.describe(name), position, what);
  }

  private SparseIndex scan() throws IOException {
    SparseIndex index = new SparseIndex();
    walk(start(), index::offer);
    return index;
  }

  private SparseIndex.Mark start() {
    return new SparseIndex.Mark(firstOffset, 0, HEADER_BYTES);
  }

  /** Visits each chunk from one on, and returns the offset after the last. */
  private long walk(SparseIndex.Mark from, Consumer<SparseIndex.Mark> visitor) throws IOException {
    SparseIndex.Mark at = from;
    try (DiskFile file = open()) {
      while (at.position() < bytes) {
        visitor.accept(at);
        Chunk chunk = headerAt(file, at.position(), at.offset());
        at =
            new SparseIndex.Mark(
                chunk.nextOffset(), chunk.lastTimeMs(), at.position() + chunk.bytes());
      }
    }
    return at.offset();
  }

  private SparseIndex save(SparseIndex index) throws IOException {
    disk.delete(indexName);
    try (DiskFile file = disk.open(indexName)) {
      file.write(index.encode(), 0);
    }
    return index;
  }

  private ByteBuffer read(DiskFile file, long position, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(length);
    file.read(buffer, position);
    if (buffer.hasRemaining()) {
      throw damaged(position + buffer.position(), "the file ends there");
    }
    return buffer.flip();
  }
}
