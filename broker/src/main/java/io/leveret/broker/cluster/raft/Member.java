package io.leveret.broker.cluster.raft;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.microraft.RaftEndpoint;

/**
 * A node as consensus knows it. One that has lost its data folder has forgotten its votes, and so
 * is another member, whatever its name.
 */
public record Member(String name, long folder, String address) implements RaftEndpoint {
  public static Member read(Decoder in) {
    return new Member(in.getShortString(), in.getLong(), in.getShortString());
  }

  public Encoder writeTo(Encoder out) {
    return out.putShortString(name).putLong(folder).putShortString(address);
  }

  @Override
  public String getId() {
    return name;
  }
}
