package io.leveret.broker.salvage;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Journal;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.JournalSalvage;
import io.leveret.broker.store.ListSummary;
import io.leveret.broker.store.UnreadableJournalException;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.stream.Checkpoint;
import io.leveret.broker.store.stream.StreamLog;
import io.leveret.broker.store.stream.StreamSalvage;
import io.leveret.broker.store.stream.StreamStart;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Copies the journal's valid records, then the streams, and makes the definitions fit together. */
public final class Salvage {
  private static final long INDEX_BYTES = 32 << 20;
  private static final long STREAM_SEGMENT_BYTES = 64 << 20;

  /**
   * What came of it.
   *
   * @param messages those in the new journal; streams have more in their own files
   * @param findings what was lost or changed, a line each
   */
  public record Report(int queues, long messages, List<String> findings) {}

  private final Disk from;
  private final List<String> findings = new ArrayList<>();
  private final JournalSalvage records;

  /**
   * Looks at the damaged folder, which it never changes.
   *
   * @throws IOException if that is no data folder, or is of a newer format
   */
  public Salvage(Disk from) throws IOException {
    this.from = from;
    this.records = new JournalSalvage(from, findings::add);
    if (records.findsNoSegments() && StreamLog.discover(from).isEmpty()) {
      throw new IOException(from.describe("") + " holds no journal and no stream");
    }
  }

  /** Fills an empty folder. Call it once. */
  public Report into(Disk to) throws IOException {
    JournalOptions options =
        new JournalOptions(
            JournalOptions.DEFAULT_SEGMENT_BYTES, INDEX_BYTES, 0, new SecureRandom());
    boolean lostRecords = records.copyTo(to, options);
    try (Journal journal = new Journal(to, options)) {
      Changes changes = new Changes();
      Definitions definitions = new Definitions(journal.definitions(), changes, findings::add);
      Map<Long, ListSummary> lists = journal.lists();
      Map<Long, List<Long>> streams = new TreeMap<>(StreamLog.discover(from));
      Set<Long> inUse = new TreeSet<>(Branches.repair(journal, definitions, lostRecords));
      if (lostRecords) {
        lists.keySet().forEach(list -> inUse.add(MessageQueue.ownerOf(list)));
        definitions.repair(inUse, streams.keySet());
      }
      for (Map.Entry<Long, String> stream : definitions.streams().entrySet()) {
        copyStream(
            stream, streams.getOrDefault(stream.getKey(), List.of()), lostRecords, definitions, to);
      }
      await(journal, journal.commit(changes));
      return new Report(
          definitions.queueCount(),
          lists.values().stream().mapToLong(ListSummary::messages).sum(),
          findings);
    } catch (MalformedDataException e) {
      throw UnreadableJournalException.malformedDefinition(from.describe(""), e);
    }
  }

  /** Serves a request of a journal that has no thread. */
  static <T> T await(Journal journal, CompletableFuture<T> request) throws IOException {
    journal.step(false);
    try {
      return request.join();
    } catch (CompletionException e) {
      throw new IOException(e.getCause());
    }
  }

  private void copyStream(
      Map.Entry<Long, String> stream,
      List<Long> segments,
      boolean lostRecords,
      Definitions definitions,
      Disk to)
      throws IOException {
    String name = Checkpoint.nameFor(stream.getKey());
    String startName = StreamStart.nameFor(stream.getKey());
    long start = StreamStart.decode(definitions.all.get(startName));
    byte[] stored = definitions.all.get(name);
    long end = stored == null ? 0 : Checkpoint.decode(stored).nextOffset();
    // A later checkpoint may be among the lost records, and then the files alone have the rest.
    StreamLog copied =
        new StreamSalvage(
                from, stream.getKey(), segments, start, lostRecords ? Long.MAX_VALUE : end)
            .copyTo(
                to,
                STREAM_SEGMENT_BYTES,
                end,
                loss -> findings.add(stream.getValue() + ": " + loss));
    definitions.define(name, copied.sync().encode());
    definitions.define(startName, StreamStart.encode(copied.firstOffset()));
  }
}
