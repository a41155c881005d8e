package io.leveret.broker.cluster.raft;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.SteppedJournal;
import io.leveret.broker.store.disk.Disk;
import io.microraft.model.groupop.UpdateRaftGroupMembersOp;
import io.microraft.model.log.LogEntry;
import io.microraft.model.log.RaftGroupMembersView;
import io.microraft.model.log.SnapshotChunk;
import io.microraft.model.persistence.RaftEndpointPersistentState;
import io.microraft.model.persistence.RaftTermPersistentState;
import io.microraft.persistence.RaftStore;
import io.microraft.persistence.RestoredRaftState;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a member must not forget, in a journal of its own. Entries leave it when this node's replica
 * no longer needs them, and not when MicroRaft says so. For the peers' loop, apart from {@link
 * #read} and {@link #committed}.
 */
public final class RaftLog implements RaftStore, AutoCloseable {
  private static final long INDEX_BYTES = 1 << 20;
  private static final String ORIGIN = "origin";
  private static final String SELF = "self";
  private static final String TERM = "term";
  private static final String SNAPSHOT = "snapshot";
  private static final String REMOVED = "removed";

  /** A cluster's id, and the one member that its log began with. */
  public record Origin(long cluster, Member founder) {
    public static Origin read(Decoder in) {
      return new Origin(in.getLong(), Member.read(in));
    }

    public Encoder writeTo(Encoder out) {
      return founder.writeTo(out.putLong(cluster));
    }
  }

  private final SteppedJournal journal;
  private final Entries entries;
  private volatile @Nullable Origin origin;
  private volatile long committed;
  private volatile long wanted;
  private long snapshotIndex;
  private long lastIndex;

  public RaftLog(Disk disk, long cacheBytes) throws IOException {
    this(
        disk,
        cacheBytes,
        new JournalOptions(
            JournalOptions.DEFAULT_SEGMENT_BYTES, INDEX_BYTES, 0, new SecureRandom()));
  }

  RaftLog(Disk disk, long cacheBytes, JournalOptions options) throws IOException {
    this.journal = new SteppedJournal(disk, options);
    this.entries = new Entries(journal, cacheBytes, options.segmentBytes() / 4);
    this.origin = find(ORIGIN).map(Origin::read).orElse(null);
  }

  /** Returns the cluster that it belongs to, or null before it has joined one. */
  public @Nullable Origin origin() {
    return origin;
  }

  public Optional<Member> self() throws IOException {
    return find(SELF).map(Member::read);
  }

  public void join(Origin cluster, Member self) throws IOException {
    journal.write(
        new Changes()
            .define(ORIGIN, cluster.writeTo(new Encoder()).toBytes())
            .define(SELF, self.writeTo(new Encoder()).toBytes()));
    journal.sync();
    origin = cluster;
  }

  public boolean isRemoved() throws IOException {
    return find(REMOVED).isPresent();
  }

  public void markRemoved() throws IOException {
    define(REMOVED, new byte[] {1});
  }

  /** Returns the last index that is known to be committed. */
  public long committed() {
    return committed;
  }

  /** Returns how far the replica should get: past what is committed here, if it must save that. */
  public long wanted() {
    return Math.max(committed, wanted);
  }

  /**
   * Returns the data of committed entries from an index on, up to about a size. It gives none if it
   * does not have that one, and an empty array for each that only consensus cares about.
   */
  public List<byte[]> read(long first, long maxBytes) throws IOException {
    long last = committed;
    return first > last ? List.of() : entries.read(first, last, maxBytes);
  }

  /** Notes how far the replica has synced, and frees the disk that nobody needs any more. */
  public void release(long synced) throws IOException {
    entries.trimThrough(Math.min(synced, snapshotIndex));
    journal.flush();
  }

  void commit(long index) {
    committed = Math.max(committed, index);
    entries.evictThrough(committed);
  }

  void want(long committedElsewhere) {
    wanted = Math.max(wanted, committedElsewhere);
  }

  long lastIndex() {
    return lastIndex;
  }

  long bytesSinceSnapshot() {
    return entries.bytesAfter(snapshotIndex);
  }

  RestoredRaftState restore() throws IOException {
    Member self = self().orElseThrow();
    Decoder term = find(TERM).orElse(null);
    Snapshot snapshot = find(SNAPSHOT).map(Snapshot::read).orElse(null);
    snapshotIndex = snapshot == null ? 0 : snapshot.index();
    committed = snapshotIndex;
    List<LogEntry> tail = entries.restoreAfter(snapshotIndex);
    lastIndex = snapshotIndex + tail.size();
    List<Member> founder = List.of(requireNonNull(origin).founder);
    Membership initial = new Membership(0, founder, founder);
    return new RestoredRaftState(
        RaftCodec.MODELS
            .createRaftEndpointPersistentStateBuilder()
            .setLocalEndpoint(self)
            .setVoting(votes(self, snapshot == null ? initial : snapshot.membership(), tail))
            .build(),
        initial.toView(),
        RaftCodec.MODELS
            .createRaftTermPersistentStateBuilder()
            .setTerm(term == null ? 0 : term.getInt())
            .setVotedFor(term != null && term.hasMore() ? Member.read(term) : null)
            .build(),
        snapshot == null ? null : snapshot.toEntry(),
        tail);
  }

  private static boolean votes(Member self, Membership before, List<LogEntry> tail) {
    return before.voters().contains(self)
        || tail.stream()
            .anyMatch(
                entry ->
                    entry.getOperation() instanceof UpdateRaftGroupMembersOp change
                        && change.getVotingMembers().contains(self));
  }

  /**
   * Whether it votes is read from the entry or snapshot that says so, which is synced by now. A
   * record of its own could disagree with those after a crash.
   */
  @Override
  public void persistAndFlushLocalEndpoint(RaftEndpointPersistentState state) {}

  /** They are the founder alone, whom {@link #join} has stored. */
  @Override
  public void persistAndFlushInitialGroupMembers(RaftGroupMembersView members) {}

  @Override
  public void persistAndFlushTerm(RaftTermPersistentState state) throws IOException {
    Encoder out = new Encoder().putInt(state.getTerm());
    define(TERM, (state.getVotedFor() instanceof Member vote ? vote.writeTo(out) : out).toBytes());
  }

  @Override
  public void persistLogEntries(List<LogEntry> appended) {
    appended.forEach(entries::append);
    lastIndex = appended.get(appended.size() - 1).getIndex();
  }

  @Override
  public void persistSnapshotChunk(SnapshotChunk chunk) {
    snapshotIndex = chunk.getIndex();
    Snapshot snapshot =
        new Snapshot(snapshotIndex, chunk.getTerm(), Membership.of(chunk.getGroupMembersView()));
    Changes changes = new Changes().define(SNAPSHOT, snapshot.toBytes());
    if (snapshotIndex > committed) {
      // It is the leader's, and does not match this log, whose last entries would pass as
      // committed.
      entries.truncateFrom(committed + 1, changes);
      lastIndex = snapshotIndex;
    } else {
      journal.write(changes);
    }
  }

  @Override
  public void truncateLogEntriesFrom(long index) {
    entries.truncateFrom(index, new Changes());
    lastIndex = Math.max(snapshotIndex, index - 1);
  }

  /** See {@link #release}. */
  @Override
  public void truncateLogEntriesUntil(long index) {}

  /** A snapshot has one chunk, so none is ever stored in part. */
  @Override
  public void deleteSnapshotChunks(long index, int chunkCount) {}

  @Override
  public void flush() throws IOException {
    journal.sync();
  }

  private Optional<Decoder> find(String name) throws IOException {
    return Optional.ofNullable(journal.definition(name)).map(Decoder::new);
  }

  private void define(String name, byte[] value) throws IOException {
    journal.write(new Changes().define(name, value));
    journal.sync();
  }

  @Override
  public void close() {
    journal.close();
  }
}
