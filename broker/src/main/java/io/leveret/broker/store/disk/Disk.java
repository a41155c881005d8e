package io.leveret.broker.store.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** One folder of files. A change to the folder survives a power cut only after {@link #sync}. */
public interface Disk extends Closeable {
  List<String> list() throws IOException;

  /** Opens a file, and creates it if it is not there. */
  DiskFile open(String name) throws IOException;

  /**
   * Writes buffers one after another into a file that exists, and tells whether they are in the
   * operating system's cache. A large write may go past that; it needs its sync all the same.
   */
  default boolean write(String name, List<ByteBuffer> parts, long position) throws IOException {
    try (DiskFile file = open(name)) {
      for (ByteBuffer part : parts) {
        int bytes = part.remaining();
        file.write(part, position);
        position += bytes;
      }
    }
    return true;
  }

  void rename(String from, String to) throws IOException;

  void delete(String name) throws IOException;

  void sync() throws IOException;

  long freeBytes() throws IOException;

  /** Returns a file's name as an operator would look for it. */
  String describe(String name);
}
