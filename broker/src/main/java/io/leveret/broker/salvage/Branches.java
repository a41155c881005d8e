package io.leveret.broker.salvage;

import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Journal;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Takes out of each prepared XA branch the deliveries whose messages are lost. */
final class Branches {
  private Branches() {}

  /** Returns the ids of the queues that the branches publish to. */
  static Set<Long> repair(Journal journal, Definitions definitions, boolean lostRecords)
      throws IOException {
    Set<Long> targets = new HashSet<>();
    for (Map.Entry<String, byte[]> branch : definitions.under("branch/").entrySet()) {
      Decoder in = new Decoder(branch.getValue());
      Encoder out = new Encoder().putInt(in.getInt());
      copyStrings(3, in, out);
      while (in.getBoolean()) {
        copyStrings(3, in, out.putBoolean(true));
        out.putLong(in.getLong());
        int queues = in.getInt();
        out.putInt(queues);
        for (int i = 0; i < queues; i++) {
          long queue = in.getLong();
          targets.add(queue);
          out.putLong(queue);
        }
      }
      out.putBoolean(false);
      int lost = 0;
      while (in.getBoolean()) {
        long list = in.getLong();
        long key = in.getLong();
        Encoder rest = new Encoder().putInt(in.getInt()).putInt(in.getInt()).putByte(in.getByte());
        boolean deleted =
            !lostRecords && !definitions.all.containsKey("queue/" + MessageQueue.ownerOf(list));
        if (!deleted
            && Salvage.await(journal, journal.read(list, key, key, 1, Long.MAX_VALUE)).isEmpty()) {
          lost++;
        } else {
          out.putBoolean(true).putLong(list).putLong(key).putRaw(rest.toBytes());
        }
      }
      if (lost > 0) {
        definitions.define(branch.getKey(), out.putBoolean(false).toBytes());
        definitions.report.accept(
            "The prepared "
                + branch.getKey()
                + " no longer has "
                + lost
                + " of the messages that it consumed.");
      }
    }
    return targets;
  }

  private static void copyStrings(int count, Decoder in, Encoder out) {
    for (int i = 0; i < count; i++) {
      out.putLongBytes(in.getLongBytes());
    }
  }
}
