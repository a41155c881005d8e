package io.leveret.broker.store;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import io.leveret.broker.store.MangledFolder.Part;
import java.io.IOException;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Damages journal records and headers, from which the index is built, behind their checksums. */
public final class JournalFuzzer {
  private static final Logger LOG = Logger.getLogger("io.leveret");

  /** Its index pages to disk at once, and its small segments make it compact. */
  private static final Node.Sizes SIZES = new Node.Sizes(1024, 1, 1 << 20, 0);

  private JournalFuzzer() {}

  public static void fuzzerInitialize() {
    LOG.setLevel(Level.OFF);
  }

  public static void fuzzerTestOneInput(byte[] edits) throws IOException {
    use(MangledFolder.of(edits, Part.JOURNAL_HEADER, Part.RECORD));
  }

  /** Reading a folder must work, or be refused as damage. */
  public static void use(FaultyDisk disk) throws IOException {
    try {
      readAll(disk);
    } catch (UnreadableJournalException | CompletionException e) {
      Throwable cause = e instanceof CompletionException ? e.getCause().getCause() : e;
      if (!(cause instanceof UnreadableJournalException)) {
        throw e;
      }
    }
  }

  /** Starts on a folder, reads all that it holds, and returns how many messages came. */
  public static int readAll(FaultyDisk disk) throws IOException {
    Node node = new Node(disk, SIZES, Node.START_MS * 2, new Random(1));
    node.await(node.connection.prepared()).values().forEach(branch -> node.await(branch.commit()));
    node.idle();
    int messages = 0;
    for (MessageQueue queue : node.engine.vhosts().get(Engine.DEFAULT_VHOST).queues().toList()) {
      String name = queue.spec().name();
      messages +=
          (queue.config().type() == QueueType.STREAM ? node.read(name) : node.drain(name)).size();
    }
    node.idle();
    node.await(node.journal.written());
    return messages;
  }
}
