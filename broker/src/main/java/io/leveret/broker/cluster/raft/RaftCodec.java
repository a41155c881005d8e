package io.leveret.broker.cluster.raft;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.impl.DefaultRaftModelFactory;
import io.microraft.model.log.LogEntry;
import io.microraft.model.message.AppendEntriesFailureResponse;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.microraft.model.message.InstallSnapshotRequest;
import io.microraft.model.message.InstallSnapshotResponse;
import io.microraft.model.message.PreVoteRequest;
import io.microraft.model.message.PreVoteResponse;
import io.microraft.model.message.RaftMessage;
import io.microraft.model.message.TriggerLeaderElectionRequest;
import io.microraft.model.message.VoteRequest;
import io.microraft.model.message.VoteResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** MicroRaft's messages as bytes. */
final class RaftCodec {
  static final RaftModelFactory MODELS = new DefaultRaftModelFactory();

  /** Any first part of a request's entries is a request too. This much keeps heartbeats close. */
  private static final int MAX_ENTRY_BYTES = 2 << 20;

  private enum Kind {
    APPEND,
    APPENDED,
    NOT_APPENDED,
    SNAPSHOT,
    SNAPSHOT_WANTED,
    PRE_VOTE,
    PRE_VOTED,
    VOTE,
    VOTED,
    TAKE_OVER
  }

  private RaftCodec() {}

  static List<ByteBuffer> encode(RaftMessage message) {
    Encoder out = new Encoder(128).putLong((Long) message.getGroupId()).putInt(message.getTerm());
    ((Member) message.getSender()).writeTo(out);
    List<ByteBuffer> parts = new ArrayList<>();
    if (message instanceof AppendEntriesRequest append) {
      put(out, Kind.APPEND, append.getPreviousLogTerm(), append.getPreviousLogIndex());
      out.putLong(append.getCommitIndex()).putLong(append.getFlowControlSequenceNumber());
      addEntries(append.getLogEntries(), parts);
    } else if (message instanceof AppendEntriesSuccessResponse done) {
      put(out, Kind.APPENDED, 0, done.getLastLogIndex())
          .putLong(done.getFlowControlSequenceNumber());
    } else if (message instanceof AppendEntriesFailureResponse failed) {
      put(out, Kind.NOT_APPENDED, 0, failed.getExpectedNextIndex())
          .putLong(failed.getFlowControlSequenceNumber());
    } else if (message instanceof InstallSnapshotRequest snapshot) {
      put(out, Kind.SNAPSHOT, snapshot.getSnapshotTerm(), snapshot.getSnapshotIndex());
      Membership.of(snapshot.getGroupMembersView()).writeTo(out);
      out.putBoolean(snapshot.isSenderLeader()).putBoolean(snapshot.getSnapshotChunk() != null);
      out.putLong(snapshot.getFlowControlSequenceNumber());
    } else if (message instanceof InstallSnapshotResponse wanted) {
      put(out, Kind.SNAPSHOT_WANTED, 0, wanted.getSnapshotIndex())
          .putLong(wanted.getFlowControlSequenceNumber());
    } else if (message instanceof PreVoteRequest ask) {
      put(out, Kind.PRE_VOTE, ask.getLastLogTerm(), ask.getLastLogIndex());
    } else if (message instanceof PreVoteResponse answer) {
      put(out, Kind.PRE_VOTED, 0, 0).putBoolean(answer.isGranted());
    } else if (message instanceof VoteRequest ask) {
      put(out, Kind.VOTE, ask.getLastLogTerm(), ask.getLastLogIndex()).putBoolean(ask.isSticky());
    } else if (message instanceof VoteResponse answer) {
      put(out, Kind.VOTED, 0, 0).putBoolean(answer.isGranted());
    } else {
      TriggerLeaderElectionRequest trigger = (TriggerLeaderElectionRequest) message;
      put(out, Kind.TAKE_OVER, trigger.getLastLogTerm(), trigger.getLastLogIndex());
    }
    parts.add(0, out.view());
    return parts;
  }

  /** Most messages name a place in the log. */
  private static Encoder put(Encoder out, Kind kind, int term, long index) {
    return out.putEnum(kind).putInt(term).putLong(index);
  }

  private static void addEntries(List<LogEntry> entries, List<ByteBuffer> parts) {
    long bytes = 0;
    for (int i = 0; i < entries.size() && bytes < MAX_ENTRY_BYTES; i++) {
      Operation operation = Operation.of(entries.get(i));
      Encoder head = new Encoder(16).putEnum(operation.kind());
      parts.add(head.putInt(entries.get(i).getTerm()).putInt(operation.bytes().length).view());
      parts.add(ByteBuffer.wrap(operation.bytes()));
      bytes += operation.bytes().length;
    }
  }

  static RaftMessage decode(Decoder in) {
    Long group = in.getLong();
    int term = in.getInt();
    Member sender = Member.read(in);
    Kind kind = in.getEnum(Kind.values());
    int logTerm = in.getInt();
    long index = in.getLong();
    return switch (kind) {
      case APPEND ->
          MODELS
              .createAppendEntriesRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setPreviousLogTerm(logTerm)
              .setPreviousLogIndex(index)
              .setCommitIndex(in.getLong())
              .setFlowControlSequenceNumber(in.getLong())
              .setLogEntries(entriesAfter(index, in))
              .build();
      case APPENDED ->
          MODELS
              .createAppendEntriesSuccessResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setLastLogIndex(index)
              .setFlowControlSequenceNumber(in.getLong())
              .build();
      case NOT_APPENDED ->
          MODELS
              .createAppendEntriesFailureResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setExpectedNextIndex(index)
              .setFlowControlSequenceNumber(in.getLong())
              .build();
      case SNAPSHOT -> {
        Snapshot snapshot = new Snapshot(index, logTerm, Membership.read(in));
        yield MODELS
            .createInstallSnapshotRequestBuilder()
            .setGroupId(group)
            .setSender(sender)
            .setTerm(term)
            .setSnapshotTerm(logTerm)
            .setSnapshotIndex(index)
            .setTotalSnapshotChunkCount(1)
            .setGroupMembersView(snapshot.membership().toView())
            .setSnapshottedMembers(List.of(sender))
            .setSenderLeader(in.getBoolean())
            .setSnapshotChunk(in.getBoolean() ? snapshot.toChunk() : null)
            .setFlowControlSequenceNumber(in.getLong())
            .build();
      }
      case SNAPSHOT_WANTED ->
          MODELS
              .createInstallSnapshotResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setSnapshotIndex(index)
              .setFlowControlSequenceNumber(in.getLong())
              .build();
      case PRE_VOTE ->
          MODELS
              .createPreVoteRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setLastLogTerm(logTerm)
              .setLastLogIndex(index)
              .build();
      case PRE_VOTED ->
          MODELS
              .createPreVoteResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setGranted(in.getBoolean())
              .build();
      case VOTE ->
          MODELS
              .createVoteRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setLastLogTerm(logTerm)
              .setLastLogIndex(index)
              .setSticky(in.getBoolean())
              .build();
      case VOTED ->
          MODELS
              .createVoteResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setGranted(in.getBoolean())
              .build();
      case TAKE_OVER ->
          MODELS
              .createTriggerLeaderElectionRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(term)
              .setLastLogTerm(logTerm)
              .setLastLogIndex(index)
              .build();
    };
  }

  private static List<LogEntry> entriesAfter(long index, Decoder in) {
    List<LogEntry> entries = new ArrayList<>();
    while (in.hasMore()) {
      Operation.Kind kind = in.getEnum(Operation.Kind.values());
      int term = in.getInt();
      entries.add(new Operation(kind, in.getLongBytes()).toEntry(index + entries.size() + 1, term));
    }
    return entries;
  }
}
