package io.leveret.broker.store.stream;

import io.leveret.broker.message.Interner;
import io.leveret.broker.store.UnreadableJournalException;
import io.leveret.broker.store.disk.DamagedFile;
import io.leveret.broker.store.disk.Disk;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * Copies the intact chunks of a damaged stream into a new folder. Offsets have no gaps, so the
 * messages before a loss move up: a consumer that resumes may repeat some, and skips none.
 */
public final class StreamSalvage {
  private interface ChunkReader {
    void accept(Chunk chunk, List<StreamMessage> content) throws IOException;
  }

  private final Disk from;
  private final long id;
  private final List<Long> segmentOffsets;
  private final long startOffset;
  private final long stopOffset;
  private final Interner interner = new Interner();
  private long messages;
  private long nextOffset;

  /**
   * Names a stream's files.
   *
   * @param startOffset see {@link StreamStart}
   * @param stopOffset the offset from which the journal is known to have the messages
   */
  public StreamSalvage(
      Disk from, long id, List<Long> segmentOffsets, long startOffset, long stopOffset) {
    this.from = from;
    this.id = id;
    this.segmentOffsets = segmentOffsets.stream().sorted().toList();
    this.startOffset = startOffset;
    this.stopOffset = stopOffset;
  }

  /**
   * Writes the stream, and returns the new one.
   *
   * @param endOffset how far it is known to have reached
   * @param report takes a line for each run of lost messages
   */
  public StreamLog copyTo(Disk to, long segmentBytes, long endOffset, Consumer<String> report)
      throws IOException {
    checkHeaders(report);
    forEachChunk(
        (chunk, content) -> {
          reportLoss(chunk.firstOffset(), report);
          messages += chunk.count();
        });
    reportLoss(endOffset, report);
    Checkpoint start = new Checkpoint(Math.max(endOffset, nextOffset) - messages, 0, 0, 0);
    StreamLog log = new StreamLog(to, id, segmentBytes);
    log.recover(start.nextOffset(), start, List.of());
    forEachChunk((chunk, content) -> log.append(content));
    return log;
  }

  private void checkHeaders(Consumer<String> report) throws IOException {
    for (long firstOffset : segmentOffsets) {
      try {
        new StreamSegment(from, id, firstOffset).check(null);
      } catch (IOException e) {
        if (e instanceof UnreadableJournalException unreadable && unreadable.isOfNewerFormat()) {
          throw e;
        }
        report.accept("the header of " + StreamSegment.stem(id, firstOffset) + ".seg is damaged.");
      }
    }
  }

  private void reportLoss(long upTo, Consumer<String> report) {
    if (upTo > nextOffset) {
      report.accept(
          "the messages at offsets %d to %d are lost, and those before them move up by %d."
              .formatted(nextOffset, upTo - 1, upTo - nextOffset));
    }
  }

  private void forEachChunk(ChunkReader reader) throws IOException {
    nextOffset =
        segmentOffsets.isEmpty() ? startOffset : Math.min(startOffset, segmentOffsets.get(0));
    for (long firstOffset : segmentOffsets) {
      try (DamagedFile file = new DamagedFile(from, StreamSegment.stem(id, firstOffset) + ".seg")) {
        for (long at = StreamSegment.HEADER_BYTES; at + Chunk.HEADER_BYTES <= file.size(); at++) {
          Chunk chunk = Chunk.header(file.at(at, Chunk.HEADER_BYTES));
          List<StreamMessage> content =
              isPlausible(chunk, firstOffset, file.size() - at)
                  ? chunk.decode(file.at(at, chunk.bytes()), interner)
                  : null;
          if (content != null) {
            if (chunk.firstOffset() >= nextOffset && chunk.firstOffset() < stopOffset) {
              reader.accept(chunk, content);
              nextOffset = chunk.nextOffset();
            }
            at += chunk.bytes() - 1;
          }
        }
      }
    }
  }

  private static boolean isPlausible(Chunk chunk, long segmentOffset, long bytesLeft) {
    return chunk.isPlausible(bytesLeft)
        && chunk.firstOffset() >= segmentOffset
        && chunk.firstOffset() - segmentOffset < Integer.MAX_VALUE;
  }
}
