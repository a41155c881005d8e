package io.leveret.broker.store.disk;

import static java.lang.System.Logger.Level.DEBUG;
import static java.nio.file.StandardOpenOption.WRITE;

import io.leveret.broker.store.disk.LocalDisk.LocalFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Writes large runs of bytes past the operating system's cache, where finding memory for them can
 * cost far more than the disk does. Only whole blocks can go that way, so the two ends of a run
 * take the usual one, and the file comes out the same. It still needs its sync. Thread-safe.
 */
final class DirectWriter {
  /** Less than this is cheap to cache, and a reader that keeps up then needs no disk. */
  private static final int MIN_BYTES = 512 << 10;

  private static final System.Logger LOG = System.getLogger(DirectWriter.class.getName());
  private static final int BUFFER_BYTES = 1 << 20;

  /** As many as threads have written at once. */
  private final Queue<ByteBuffer> buffers = new ConcurrentLinkedQueue<>();

  private volatile int blockBytes;

  /**
   * Writes buffers into a file that exists, and tells whether it did. If not, they are too small,
   * or the file system or the JVM will not have it, and they are left as they were.
   */
  boolean tryWrite(Path path, List<ByteBuffer> parts, long position) {
    long bytes = parts.stream().mapToLong(ByteBuffer::remaining).sum();
    if (bytes < MIN_BYTES) {
      return false;
    }
    try {
      if (blockBytes == 0) {
        blockBytes = Math.toIntExact(Files.getFileStore(path).getBlockSize());
      }
      if (Integer.bitCount(blockBytes) != 1 || blockBytes > MIN_BYTES) {
        return false;
      }
      write(path, parts, position, position + bytes);
      return true;
    } catch (IOException
        | ReflectiveOperationException
        | UnsupportedOperationException
        | OutOfMemoryError e) {
      // If it is the disk that fails, the usual way will say so.
      LOG.log(DEBUG, () -> path + " is written through the cache", e);
      return false;
    }
  }

  private void write(Path path, List<ByteBuffer> parts, long from, long to)
      throws IOException, ReflectiveOperationException {
    long blocksFrom = (from + blockBytes - 1) / blockBytes * blockBytes;
    long blocksTo = to / blockBytes * blockBytes;
    Deque<ByteBuffer> rest = new ArrayDeque<>(parts.stream().map(ByteBuffer::duplicate).toList());
    ByteBuffer buffer = buffers.poll();
    if (buffer == null) {
      buffer = ByteBuffer.allocateDirect(BUFFER_BYTES + blockBytes).alignedSlice(blockBytes);
    }
    try (DiskFile cached = new LocalFile(FileChannel.open(path, WRITE));
        DiskFile uncached = new LocalFile(FileChannel.open(path, WRITE, directOption()))) {
      copy(rest, buffer, cached, from, blocksFrom);
      copy(rest, buffer, uncached, blocksFrom, blocksTo);
      copy(rest, buffer, cached, blocksTo, to);
    } finally {
      buffers.add(buffer);
    }
  }

  /** By name, since application servers hide its package from their deployments. */
  private static OpenOption directOption() throws ReflectiveOperationException {
    Class<?> options = Class.forName("com.sun.nio.file.ExtendedOpenOption", true, null);
    return (OpenOption) options.getField("DIRECT").get(null);
  }

  private static void copy(
      Deque<ByteBuffer> parts, ByteBuffer buffer, DiskFile file, long from, long to)
      throws IOException {
    for (long at = from; at < to; at += BUFFER_BYTES) {
      buffer.clear().limit((int) Math.min(BUFFER_BYTES, to - at));
      while (buffer.hasRemaining()) {
        ByteBuffer part = parts.element();
        int bytes = Math.min(part.remaining(), buffer.remaining());
        buffer.put(part.slice(part.position(), bytes));
        if (!part.position(part.position() + bytes).hasRemaining()) {
          parts.remove();
        }
      }
      file.write(buffer.flip(), at);
    }
  }
}
