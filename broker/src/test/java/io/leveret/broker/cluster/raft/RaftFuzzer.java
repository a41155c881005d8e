package io.leveret.broker.cluster.raft;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.microraft.model.message.RaftMessage;
import java.util.List;

/** Feeds any bytes to the reader of Raft's messages, and so to those of the log's records. */
public final class RaftFuzzer {
  private RaftFuzzer() {}

  public static List<byte[]> samples() {
    Member a = new Member("a", 1, "127.0.0.1:1");
    Encoder change = new Membership(0, List.of(a), List.of(a)).writeTo(new Encoder());
    a.writeTo(change).putShortString("ADD_LEARNER");
    Encoder entries = encode(ConsensusTest.entries(2)).putEnum(Operation.Kind.MEMBERS).putInt(1);
    return List.of(
        entries.putLongBytes(change.toBytes()).toBytes(),
        encode(ConsensusTest.snapshot(5)).toBytes(),
        encode(ConsensusTest.answer(a, 1, 1)).toBytes());
  }

  private static Encoder encode(RaftMessage message) {
    Encoder out = new Encoder();
    RaftCodec.encode(message)
        .forEach(
            part ->
                out.putRaw(part.array(), part.arrayOffset(), part.arrayOffset() + part.limit()));
    return out;
  }

  public static void fuzzerTestOneInput(byte[] data) {
    try {
      RaftCodec.decode(new Decoder(data));
    } catch (MalformedDataException refused) {
      // As it should be.
    }
  }
}
