package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Store;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How far one node's requests have got. It goes into the same round as their effects, so the next
 * leader knows it exactly. For one thread at a time.
 */
final class Progress {
  static final String PREFIX = Store.CLUSTER_PREFIX + "progress/";

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Kept(long number, byte[] reply) {}

  private final String node;

  /** Replies that say more than "done", until the node shows that it has had them. */
  private final Deque<Kept> kept = new ArrayDeque<>();

  private long run;
  private long done;
  private boolean givenUp;
  private boolean changed;

  Progress(String node) {
    this.node = node;
  }

  static Progress read(Decoder in) {
    Progress progress = new Progress(in.getShortString());
    progress.run = in.getLong();
    progress.done = in.getLong();
    progress.givenUp = in.getBoolean();
    while (in.hasMore()) {
      progress.kept.add(new Kept(in.getLong(), in.getLongBytes()));
    }
    return progress;
  }

  String node() {
    return node;
  }

  /** Tells a node, in one of its runs, what it has missed. */
  void welcome(long nodeRun, Encoder out) {
    if (nodeRun != run) {
      run = nodeRun;
      done = 0;
      givenUp = false;
      kept.clear();
    }
    changed = true;
    kept.forEach(missed -> out.putRaw(missed.reply));
    Reply.WELCOME.about(done, out).putBoolean(givenUp);
  }

  void advance(long number) {
    done = number;
    changed = true;
  }

  void keep(long number, Encoder reply) {
    kept.add(new Kept(number, reply.toBytes()));
  }

  void heardThrough(long number) {
    while (!kept.isEmpty() && kept.element().number <= number) {
      kept.remove();
    }
  }

  /** Notes whether the node's connections have lost their exclusive queues without its knowing. */
  void setGivenUp(boolean lost) {
    changed |= lost != givenUp;
    givenUp = lost;
  }

  void saveTo(Store store) {
    if (changed) {
      changed = false;
      Encoder out = new Encoder().putShortString(node).putLong(run).putLong(done);
      out.putBoolean(givenUp);
      kept.forEach(reply -> out.putLong(reply.number).putLongBytes(reply.reply));
      store.write(new Changes().define(PREFIX + node, out.toBytes()));
    }
  }
}
