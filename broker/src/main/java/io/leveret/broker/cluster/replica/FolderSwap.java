package io.leveret.broker.cluster.replica;

import io.leveret.broker.store.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.regex.Pattern;

/**
 * Puts a downloaded copy in the place of a folder's data. Each phase has a name on disk, so the
 * next start finishes what a crash cut short.
 */
final class FolderSwap {
  private static final String DOWNLOADING = "copy-downloading";
  private static final String CLEARING = "copy-complete";
  private static final String MOVING = "copy-moving";
  private static final Pattern DATA_FILE = Pattern.compile("(journal|stream|spare)-[\\w.-]+");

  private FolderSwap() {}

  static boolean isDataFile(String name) {
    return DATA_FILE.matcher(name).matches();
  }

  /** Returns an empty folder to download into. */
  static Path start(Path folder) throws IOException {
    deleteTree(folder.resolve(DOWNLOADING));
    return Files.createDirectory(folder.resolve(DOWNLOADING));
  }

  /** From now on the download, whose files must be synced, is the node's data. */
  static void commit(Path folder) throws IOException {
    LocalDisk.sync(folder.resolve(DOWNLOADING));
    advance(folder, DOWNLOADING, CLEARING);
  }

  /** Carries out a committed swap, and drops any other. The folder's files must be closed. */
  static void finish(Path folder) throws IOException {
    deleteTree(folder.resolve(DOWNLOADING));
    if (Files.exists(folder.resolve(CLEARING))) {
      for (String name : LocalDisk.list(folder)) {
        if (isDataFile(name)) {
          Files.delete(folder.resolve(name));
        }
      }
      LocalDisk.sync(folder);
      advance(folder, CLEARING, MOVING);
    }
    Path moving = folder.resolve(MOVING);
    if (Files.exists(moving)) {
      for (String name : LocalDisk.list(moving)) {
        Files.move(moving.resolve(name), folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
      }
      Files.delete(moving);
      LocalDisk.sync(folder);
    }
  }

  private static void advance(Path folder, String from, String to) throws IOException {
    Files.move(folder.resolve(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    LocalDisk.sync(folder);
  }

  private static void deleteTree(Path flat) throws IOException {
    if (Files.exists(flat)) {
      for (String name : LocalDisk.list(flat)) {
        Files.delete(flat.resolve(name));
      }
      Files.delete(flat);
    }
  }
}
