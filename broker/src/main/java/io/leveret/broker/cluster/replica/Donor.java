package io.leveret.broker.cluster.replica;

import static java.lang.System.Logger.Level.DEBUG;

import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Topic;
import io.leveret.broker.cluster.raft.RaftLog;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.SteppedJournal;
import io.leveret.broker.store.disk.LocalDisk;
import io.leveret.broker.store.stream.StreamLog;
import io.leveret.broker.util.Timers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Gives peers what their {@link Backfill} asks for. A copy is the folder's files at one moment:
 * they only grow or go, so holding them open with their lengths is enough. Thread-safe.
 */
public final class Donor implements AutoCloseable {
  static final int OPEN = 1;
  static final int READ = 2;
  static final int CLOSE = 3;

  private static final System.Logger LOG = System.getLogger(Donor.class.getName());
  private static final int PART_BYTES = 1 << 20;
  private static final long ABANDONED_MS = 60_000;

  private record HeldFile(FileChannel channel, long length) {}

  private static final class Copy {
    final Map<String, HeldFile> files = new LinkedHashMap<>();
    volatile long usedNs = System.nanoTime();
  }

  private final Path path;
  private final Replica replica;
  private final RaftLog log;
  private final Timers workers;
  private final Map<String, Copy> copies = new ConcurrentHashMap<>();

  public Donor(Path path, Replica replica, RaftLog log, Timers workers) {
    this.path = path;
    this.replica = replica;
    this.log = log;
    this.workers = workers;
  }

  public void serveOn(Peers peers) {
    peers.serve(Topic.ENTRIES, (from, question) -> onWorker(() -> entries(question.getLong())));
    peers.serve(
        Topic.COPY,
        (from, question) ->
            switch (question.getByte()) {
              case OPEN -> replica.after(question.getLong(), () -> open(from.name()));
              case READ ->
                  onWorker(() -> read(from.name(), question.getLongString(), question.getLong()));
              default -> replica.after(Folder.BLANK, () -> end(from.name()));
            });
  }

  private Encoder entries(long first) throws IOException {
    Encoder out = new Encoder();
    log.read(first, PART_BYTES).forEach(out::putLongBytes);
    return out;
  }

  private Encoder open(String peer) throws IOException {
    end(peer);
    Copy copy = new Copy();
    copies.put(peer, copy);
    watch(peer, copy);
    SteppedJournal journal = replica.folder().journal;
    journal.reuseFiles(false);
    Map<String, Long> lengths = journal.fileLengths();
    Encoder listing = new Encoder();
    // Newest first: an engine may be dropping a stream's oldest files, which must leave no hole.
    for (String name : new TreeSet<>(LocalDisk.list(path)).descendingSet()) {
      if (lengths.containsKey(name) || StreamLog.isSegment(name)) {
        try {
          FileChannel channel = FileChannel.open(path.resolve(name), StandardOpenOption.READ);
          HeldFile file = new HeldFile(channel, lengths.getOrDefault(name, channel.size()));
          copy.files.put(name, file);
          listing.putLongString(name).putLong(file.length);
        } catch (NoSuchFileException e) {
          LOG.log(DEBUG, "Retention has taken a file", e);
        }
      }
    }
    return listing;
  }

  private Encoder read(String peer, String name, long position) throws IOException {
    Copy copy = copies.get(peer);
    HeldFile file = copy == null ? null : copy.files.get(name);
    if (copy == null || file == null) {
      throw new IOException("the copy has been given up");
    }
    copy.usedNs = System.nanoTime();
    ByteBuffer part = ByteBuffer.allocate((int) Math.min(PART_BYTES, file.length - position));
    if (file.channel.read(part, position) <= 0) {
      throw new IOException(name + " ends at " + position);
    }
    return new Encoder(Integer.BYTES + part.position())
        .putInt(part.position())
        .putRaw(part.array(), 0, part.position());
  }

  private Encoder end(String peer) throws IOException {
    Copy copy = copies.remove(peer);
    if (copy != null) {
      for (HeldFile file : copy.files.values()) {
        file.channel.close();
      }
      replica.folder().journal.reuseFiles(copies.isEmpty());
    }
    return new Encoder();
  }

  /** Held files keep their disk space, so a peer that has gone must not keep them for ever. */
  @SuppressWarnings("FutureReturnValueIgnored") // If the replica has stopped, so has this.
  private void watch(String peer, Copy copy) {
    workers.schedule(
        () -> {
          if (copies.get(peer) != copy) {
            return;
          } else if (System.nanoTime() - copy.usedNs
              > TimeUnit.MILLISECONDS.toNanos(ABANDONED_MS)) {
            replica.after(Folder.BLANK, () -> end(peer));
          } else {
            watch(peer, copy);
          }
        },
        ABANDONED_MS);
  }

  private CompletableFuture<Encoder> onWorker(Replica.Task<Encoder> task) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return task.run();
          } catch (IOException e) {
            throw new CompletionException(e);
          }
        },
        workers);
  }

  /** Call it once the replica has stopped. */
  @Override
  public void close() throws IOException {
    for (String peer : List.copyOf(copies.keySet())) {
      end(peer);
    }
  }
}
