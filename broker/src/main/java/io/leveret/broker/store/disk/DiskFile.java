package io.leveret.broker.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. A write survives a power cut only after {@link #sync}. */
public interface DiskFile extends Closeable {
  long size() throws IOException;

  /** Fills the buffer, or as much of it as the file has bytes for. */
  void read(ByteBuffer into, long position) throws IOException;

  /** Writes all that remains in the buffer. */
  void write(ByteBuffer from, long position) throws IOException;

  void sync() throws IOException;
}
