package io.leveret.broker.cluster.net;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.util.Text;

/**
 * Who is at one end of a connection.
 *
 * @param address where it listens, as {@code host:port}
 * @param folder tells its data folder from that of any other node that has had the name
 * @param run tells this start from its others
 * @param cluster the cluster that its data belongs to, or {@link #NO_CLUSTER}
 * @param synced how far its copy of the data had got on disk, which never goes back
 */
public record Identity(
    String name, String address, long folder, long run, long cluster, long synced) {
  public static final long NO_CLUSTER = 0;

  static Identity read(Decoder in) {
    return new Identity(
        in.getShortString(),
        in.getShortString(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong());
  }

  Encoder writeTo(Encoder out) {
    return out.putShortString(name)
        .putShortString(address)
        .putLong(folder)
        .putLong(run)
        .putLong(cluster)
        .putLong(synced);
  }

  @Override
  public String toString() {
    return "node '" + Text.printable(name) + "' at " + Text.printable(address);
  }
}
