package io.leveret.broker.cluster.replica;

import io.leveret.broker.store.Changes;
import io.leveret.broker.store.SteppedJournal;
import io.leveret.broker.store.StoredMessage;
import io.leveret.broker.store.StreamStep;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.stream.Checkpoint;
import io.leveret.broker.store.stream.StreamLog;
import io.leveret.broker.store.stream.StreamMessage;
import io.leveret.broker.store.stream.StreamStart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Does to this node's stream files what the leader's engine does to its own. For one thread. */
final class StreamMirror {
  private final Disk disk;
  private final SteppedJournal journal;
  private final Map<Long, StreamLog> open = new HashMap<>();
  private final Map<Long, List<Long>> unopened;

  /** Takes over the files, and deletes those of streams that are gone. */
  StreamMirror(Disk disk, SteppedJournal journal) throws IOException {
    this.disk = disk;
    this.journal = journal;
    this.unopened = new HashMap<>(StreamLog.discover(disk));
    journal.sync();
    for (long stream : List.copyOf(unopened.keySet())) {
      if (journal.definition(Checkpoint.nameFor(stream)) == null) {
        delete(stream);
      }
    }
  }

  /** Takes the steps that must come before a round's changes, and adds this node's checkpoints. */
  void before(Round round) throws IOException {
    for (StreamStep step : round.steps()) {
      if (step instanceof StreamStep.Append append) {
        append(append, round.changes());
      }
    }
  }

  /** Takes those that remove files, once the round's changes are synced. */
  void after(Round round) throws IOException {
    for (StreamStep step : round.steps()) {
      if (step instanceof StreamStep.Trim trim) {
        Checkpoint kept = checkpoint(trim.stream());
        // A deleted stream may have left a checkpoint, from a last append that crossed its
        // deletion.
        if (kept.tailBytes() > 0
            && (open.containsKey(trim.stream()) || unopened.containsKey(trim.stream()))) {
          StreamLog log = log(trim.stream(), trim.segmentBytes());
          long wanted = log.retained(trim.maxBytes(), trim.oldestTimeMs(), kept).start();
          log.trim(Math.min(wanted, start(trim.stream())));
        }
      } else if (step instanceof StreamStep.Delete) {
        delete(step.stream());
      }
    }
  }

  private void append(StreamStep.Append append, Changes changes) throws IOException {
    List<StreamMessage> messages = new ArrayList<>();
    for (Iterator<Long> range = append.ranges().iterator(); range.hasNext(); ) {
      for (StoredMessage stored :
          journal.read(range.next(), range.next(), range.next(), Long.MAX_VALUE)) {
        messages.add(new StreamMessage(0, stored.enqueuedAtMs(), stored.message()));
      }
    }
    if (!messages.isEmpty()) { // Or the stream was deleted meanwhile.
      StreamLog log = log(append.stream(), append.segmentBytes());
      log.append(messages);
      changes.define(Checkpoint.nameFor(append.stream()), log.sync().encode());
    }
  }

  private void delete(long stream) throws IOException {
    StreamLog log = open.remove(stream);
    if (log != null) {
      log.delete();
    } else {
      StreamLog.deleteFiles(disk, stream, filesOf(stream));
    }
  }

  private StreamLog log(long stream, long segmentBytes) throws IOException {
    StreamLog log = open.get(stream);
    if (log == null) {
      log = new StreamLog(disk, stream, segmentBytes);
      log.recover(start(stream), checkpoint(stream), filesOf(stream));
      disk.sync();
      open.put(stream, log);
    }
    return log;
  }

  private List<Long> filesOf(long stream) {
    return Objects.requireNonNullElse(unopened.remove(stream), List.of());
  }

  private long start(long stream) throws IOException {
    return StreamStart.decode(journal.definition(StreamStart.nameFor(stream)));
  }

  private Checkpoint checkpoint(long stream) throws IOException {
    byte[] stored = journal.definition(Checkpoint.nameFor(stream));
    return stored == null ? Checkpoint.EMPTY : Checkpoint.decode(stored);
  }
}
