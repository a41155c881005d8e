package io.leveret.adapter.backend;

import io.leveret.broker.store.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Writes the adapter's own small files, which must outlast a loss of power. */
public final class DurableFiles {
  private DurableFiles() {}

  /** Replaces a file as a whole, and makes its folder if that is missing. */
  public static void write(Path file, String text) throws IOException {
    Path folder = Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
    // The caller may be an application's thread, and an interrupt would fail a sync.
    boolean interrupted = Thread.interrupted();
    try {
      Path draft = Files.createTempFile(folder, null, null);
      Files.writeString(draft, text, StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      syncName(file);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Syncs a new file's name, and its folder's, which may be new too. */
  public static void syncName(Path file) throws IOException {
    Path folder = file.toAbsolutePath().resolveSibling("");
    LocalDisk.sync(folder);
    Path above = folder.resolve("..");
    if (Files.isReadable(above)) {
      LocalDisk.sync(above);
    }
  }
}
