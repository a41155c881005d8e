package io.leveret.broker.cluster.replica;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.SteppedJournal;
import io.leveret.broker.store.Store;
import io.leveret.broker.store.StreamStep;
import io.leveret.broker.store.disk.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The data folder as a state machine: log entries go in, in order, and it knows how far they have
 * got. The log is what is synced before a confirm, so this syncs only now and then. For one thread.
 */
final class Folder implements AutoCloseable {
  /** Stands for the applied index of a node that has yet to copy the cluster's data. */
  static final long BLANK = -1;

  /** Is there if the last engine has marked what its clients held. */
  static final String HANDED_OVER = Store.CLUSTER_PREFIX + "handed-over";

  private static final String APPLIED = Store.CLUSTER_PREFIX + "applied";
  private static final String SERVED = Store.CLUSTER_PREFIX + "served";
  private static final byte[] SET = {1};

  final Disk disk;
  final SteppedJournal journal;
  volatile long applied;
  volatile long synced;
  volatile boolean hasServed;

  /** Whether an engine here has the streams' files. */
  private boolean lent;

  private @Nullable StreamMirror streams;
  private final List<byte[]> parts = new ArrayList<>();
  private long next;

  Folder(Disk disk, JournalOptions options) throws IOException {
    FolderSwap.finish(disk);
    this.disk = disk;
    this.journal = new SteppedJournal(disk, options);
    byte[] index = journal.definition(APPLIED);
    this.applied = index == null ? BLANK : new Decoder(index).getLong();
    this.synced = applied;
    this.next = applied + 1;
    this.hasServed = journal.definition(SERVED) != null;
  }

  /** Returns the index of the entry that it needs next. */
  long next() {
    return next;
  }

  boolean holdsData() throws IOException {
    return !Store.isUnused(journal.definitions());
  }

  /** Makes what it holds the start of a new cluster's log, or else has it wait for a copy. */
  void rebase(boolean founds) throws IOException {
    Changes changes = new Changes().undefine(SERVED).define(HANDED_OVER, SET);
    hasServed = false;
    advanceTo(founds ? 0 : BLANK, changes);
    sync();
  }

  void apply(byte[] entry) throws IOException {
    if (entry.length == 0 && !parts.isEmpty()) {
      next++;
    } else if (entry.length == 0) {
      advanceTo(next, new Changes());
    } else if (entry[0] == Round.BEGIN) {
      parts.clear();
      begin();
    } else if (entry[0] == Round.PART) {
      parts.add(entry);
      next++;
    } else {
      parts.add(entry);
      Round round = Round.decode(parts);
      parts.clear();
      apply(round);
    }
  }

  private void begin() throws IOException {
    if (journal.definition(HANDED_OVER) == null) {
      journal.markRedelivered();
    }
    streams = new StreamMirror(disk, journal);
    hasServed = true;
    advanceTo(next, new Changes().undefine(HANDED_OVER).define(SERVED, SET));
  }

  private void apply(Round round) throws IOException {
    StreamMirror mirror = lent || round.steps().isEmpty() ? null : streams();
    if (mirror != null) {
      mirror.before(round);
    }
    advanceTo(next, round.changes());
    // A crash must not bring back a checkpoint whose files have gone.
    if (!round.steps().stream().allMatch(StreamStep.Append.class::isInstance)) {
      sync();
      if (mirror != null) {
        mirror.after(round);
      }
    }
  }

  private StreamMirror streams() throws IOException {
    if (streams == null) {
      streams = new StreamMirror(disk, journal);
    }
    return streams;
  }

  /** Lets an engine have the streams' files, or takes them back. */
  void lend(boolean toEngine) {
    lent = toEngine;
    streams = null;
  }

  private void advanceTo(long index, Changes changes) {
    journal.write(changes.define(APPLIED, new Encoder(Long.BYTES).putLong(index).toBytes()));
    applied = index;
    next = index + 1;
  }

  void sync() throws IOException {
    journal.sync();
    synced = applied;
  }

  @Override
  public void close() {
    journal.close();
  }
}
