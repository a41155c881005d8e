package io.leveret.broker.cluster.raft;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.microraft.model.log.SnapshotChunk;
import io.microraft.model.log.SnapshotEntry;
import java.util.List;

/**
 * A snapshot as MicroRaft sees it: only a place in the log. The data is the replica's files, which
 * a node that lacks it copies while it goes on taking newer entries.
 */
record Snapshot(long index, int term, Membership membership) {
  static final Object NO_DATA = "";

  static Snapshot read(Decoder in) {
    return new Snapshot(in.getLong(), in.getInt(), Membership.read(in));
  }

  byte[] toBytes() {
    return membership.writeTo(new Encoder().putLong(index).putInt(term)).toBytes();
  }

  SnapshotChunk toChunk() {
    return RaftCodec.MODELS
        .createSnapshotChunkBuilder()
        .setIndex(index)
        .setTerm(term)
        .setOperation(NO_DATA)
        .setSnapshotChunkCount(1)
        .setGroupMembersView(membership.toView())
        .build();
  }

  SnapshotEntry toEntry() {
    return RaftCodec.MODELS
        .createSnapshotEntryBuilder()
        .setIndex(index)
        .setTerm(term)
        .setSnapshotChunks(List.of(toChunk()))
        .setGroupMembersView(membership.toView())
        .build();
  }
}
