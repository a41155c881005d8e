package io.leveret.broker.cluster.replica;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Topic;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.DiskFile;
import io.leveret.broker.util.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gets from a peer what this node's log lacks: the committed entries if the peer still has them,
 * and else a copy of its folder. It blocks, on the replica's thread.
 */
public final class Backfill {
  private static final System.Logger LOG = System.getLogger(Backfill.class.getName());
  private static final long ANSWER_SECONDS = 30;
  private static final long RETRY_NS = TimeUnit.SECONDS.toNanos(2);

  /** Puts a question to a peer, as {@link Peers#ask} does. */
  public interface Asker {
    CompletableFuture<Decoder> ask(String peer, Topic topic, Encoder question);
  }

  private final Asker peers;
  private final LongFunction<List<String>> holders;
  private @Nullable String lastTrouble;
  private long retryAtNs = System.nanoTime();

  /**
   * Makes it.
   *
   * @param holders names the live peers that have applied an index, the best source first
   */
  public Backfill(Asker peers, LongFunction<List<String>> holders) {
    this.peers = peers;
    this.holders = holders;
  }

  /** Returns some entries from an index on, or none. */
  List<byte[]> entries(long first) {
    List<byte[]> entries = new ArrayList<>();
    // One that is stuck inside the same round has not applied them, but may have them.
    for (String peer : holders.apply(Folder.BLANK)) {
      try {
        for (Decoder in = ask(peer, Topic.ENTRIES, new Encoder().putLong(first)); in.hasMore(); ) {
          entries.add(in.getLongBytes());
        }
      } catch (IOException | MalformedDataException e) {
        LOG.log(DEBUG, "A peer gave no entries", e);
      }
      if (!entries.isEmpty()) {
        break;
      }
    }
    return entries;
  }

  /**
   * Downloads the folder of a peer that has no entry with this index any more, commits the {@link
   * FolderSwap}, and tells whether all that worked.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A peer that misses the end gives the copy up.
  boolean copy(long index, Disk disk, long roomBytes, BooleanSupplier stopped) throws IOException {
    List<String> sources = holders.apply(index);
    if (sources.isEmpty() || System.nanoTime() - retryAtNs < 0) {
      return false;
    }
    String peer = sources.get(0);
    try {
      Map<String, Long> files =
          files(ask(peer, Topic.COPY, new Encoder().putByte(Donor.OPEN).putLong(index)));
      if (files.values().stream().mapToDouble(Long::doubleValue).sum() > roomBytes) {
        throw new IOException(
            "the disk has no room for it beside this node's own, in " + disk.describe(""));
      }
      LOG.log(INFO, "Copying the cluster's data from node '" + peer + "'");
      for (Map.Entry<String, Long> file : files.entrySet()) {
        download(peer, file.getKey(), file.getValue(), disk, stopped);
      }
    } catch (IOException | MalformedDataException e) {
      if (!stopped.getAsBoolean() && !Objects.equals(lastTrouble, e.getMessage())) {
        LOG.log(
            WARNING, "Cannot copy the cluster's data yet, and will try again: " + e.getMessage());
      }
      lastTrouble = e.getMessage();
      retryAtNs = System.nanoTime() + RETRY_NS;
      FolderSwap.finish(disk);
      return false;
    } finally {
      peers.ask(peer, Topic.COPY, new Encoder().putByte(Donor.CLOSE));
    }
    FolderSwap.commit(disk);
    return true;
  }

  private static Map<String, Long> files(Decoder listing) {
    Map<String, Long> files = new LinkedHashMap<>();
    do {
      String name = listing.getLongString();
      long length = listing.getLong();
      if (!FolderSwap.isDataFile(name) || length < 0) {
        throw new MalformedDataException("'" + Text.printable(name) + "' is no data file");
      }
      files.put(name, length);
    } while (listing.hasMore());
    return files;
  }

  private void download(String peer, String name, long length, Disk disk, BooleanSupplier stopped)
      throws IOException {
    try (DiskFile file = FolderSwap.create(disk, name)) {
      for (long position = 0; position < length; ) {
        if (stopped.getAsBoolean()) {
          throw new IOException("this node is stopping");
        }
        Encoder question = new Encoder().putByte(Donor.READ).putLongString(name).putLong(position);
        byte[] part = ask(peer, Topic.COPY, question).getLongBytes();
        if (part.length == 0 || part.length > length - position) {
          throw new IOException(name + " does not have the length that was given for it");
        }
        file.write(ByteBuffer.wrap(part), position);
        position += part.length;
      }
      file.sync();
    }
  }

  private Decoder ask(String peer, Topic topic, Encoder question) throws IOException {
    try {
      return peers.ask(peer, topic, question).get(ANSWER_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      throw new IOException(BrokerException.from(e).reason(), e);
    }
  }
}
