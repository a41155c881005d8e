package io.leveret.broker.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A file to search byte by byte. Blocks that the disk cannot read show as zeros. */
public final class DamagedFile implements Closeable {
  private static final int BLOCK_BYTES = 4 << 10;
  private static final int WINDOW_BYTES = 1 << 20;

  private final DiskFile file;
  private final long size;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private long windowStart;

  public DamagedFile(Disk disk, String name) throws IOException {
    this.file = disk.open(name);
    this.size = file.size();
  }

  public long size() {
    return size;
  }

  /** Returns the bytes at a position, or as many of them as the file has. They stay valid. */
  public ByteBuffer at(long position, int length) {
    long end = Math.min(size, position + length);
    if (position >= end) {
      return ByteBuffer.allocate(0);
    }
    if (position < windowStart || end > windowStart + window.capacity()) {
      windowStart = position - position % BLOCK_BYTES;
      window = ByteBuffer.allocate((int) (Math.min(size, end + WINDOW_BYTES) - windowStart));
      fill(0, window.capacity());
    }
    return window.slice((int) (position - windowStart), (int) (end - position));
  }

  private void fill(int from, int length) {
    try {
      file.read(window.slice(from, length), windowStart + from);
    } catch (IOException badBlock) {
      for (int done = 0; length > BLOCK_BYTES && done < length; done += BLOCK_BYTES) {
        fill(from + done, Math.min(BLOCK_BYTES, length - done));
      }
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
