package io.leveret.broker.cluster.replica;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Topic;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.util.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  private final Peers peers;
  private final LongFunction<List<String>> holders;
  private @Nullable String lastTrouble;
  private long retryAtNs = System.nanoTime();

  /**
   * Makes it.
   *
   * @param holders names the live peers that have applied an index, the best source first
   */
  public Backfill(Peers peers, LongFunction<List<String>> holders) {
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
      } catch (IOException e) {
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
  boolean copy(long index, Path folder, long roomBytes, BooleanSupplier stopped)
      throws IOException {
    List<String> sources = holders.apply(index);
    if (sources.isEmpty() || System.nanoTime() - retryAtNs < 0) {
      return false;
    }
    String peer = sources.get(0);
    try {
      Decoder listing = ask(peer, Topic.COPY, new Encoder().putByte(Donor.OPEN).putLong(index));
      Map<String, Long> files = new LinkedHashMap<>();
      while (listing.hasMore()) {
        files.put(listing.getLongString(), listing.getLong());
      }
      if (files.values().stream().mapToLong(Long::longValue).sum() > roomBytes) {
        throw new IOException("the disk has no room for it beside this node's own, in " + folder);
      }
      LOG.log(INFO, "Copying the cluster's data from node '" + peer + "'");
      Path into = FolderSwap.start(folder);
      for (Map.Entry<String, Long> file : files.entrySet()) {
        download(peer, file.getKey(), file.getValue(), into, stopped);
      }
    } catch (IOException e) {
      if (!stopped.getAsBoolean() && !Objects.equals(lastTrouble, e.getMessage())) {
        LOG.log(
            WARNING, "Cannot copy the cluster's data yet, and will try again: " + e.getMessage());
      }
      lastTrouble = e.getMessage();
      retryAtNs = System.nanoTime() + RETRY_NS;
      FolderSwap.finish(folder);
      return false;
    } finally {
      peers.ask(peer, Topic.COPY, new Encoder().putByte(Donor.CLOSE));
    }
    FolderSwap.commit(folder);
    return true;
  }

  private void download(String peer, String name, long length, Path into, BooleanSupplier stopped)
      throws IOException {
    if (!FolderSwap.isDataFile(name)) {
      throw new IOException("'" + Text.printable(name) + "' is no data file");
    }
    try (FileChannel file =
        FileChannel.open(
            into.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      while (file.position() < length) {
        if (stopped.getAsBoolean()) {
          throw new IOException("this node is stopping");
        }
        Encoder part =
            new Encoder().putByte(Donor.READ).putLongString(name).putLong(file.position());
        for (ByteBuffer bytes = ByteBuffer.wrap(ask(peer, Topic.COPY, part).getLongBytes());
            bytes.hasRemaining(); ) {
          file.write(bytes);
        }
      }
      file.force(false);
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
