package io.leveret.broker.cluster.replica;

import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.DiskFile;
import java.io.IOException;
import java.util.regex.Pattern;

/**
 * Puts a downloaded copy in the place of a folder's data. An empty file names the phase, so the
 * next start finishes what a crash cut short.
 */
final class FolderSwap {
  private static final String COPY_OF = "copy-of-";
  private static final String CLEARING = "copy-complete";
  private static final String MOVING = "copy-moving";
  private static final Pattern DATA_FILE = Pattern.compile("(journal|stream|spare)-[\\w.-]{1,100}");

  private FolderSwap() {}

  static boolean isDataFile(String name) {
    return DATA_FILE.matcher(name).matches();
  }

  /** Creates the file to download a data file into. */
  static DiskFile create(Disk disk, String name) throws IOException {
    return disk.open(COPY_OF + name);
  }

  /** From now on the download, whose files must be synced, is the node's data. */
  static void commit(Disk disk) throws IOException {
    disk.sync();
    disk.open(CLEARING).close();
  }

  /**
   * Carries out a committed swap, for which the folder's files must be closed, or drops any other.
   */
  static void finish(Disk disk) throws IOException {
    if (disk.list().contains(CLEARING)) {
      clear(disk);
    }
    if (disk.list().contains(MOVING)) {
      move(disk);
    }
    for (String name : disk.list()) {
      if (name.startsWith(COPY_OF)) {
        disk.delete(name);
      }
    }
  }

  private static void clear(Disk disk) throws IOException {
    disk.sync();
    for (String name : disk.list()) {
      if (isDataFile(name)) {
        disk.delete(name);
      }
    }
    disk.sync();
    disk.rename(CLEARING, MOVING);
  }

  private static void move(Disk disk) throws IOException {
    disk.sync();
    for (String name : disk.list()) {
      if (name.startsWith(COPY_OF)) {
        disk.rename(name, name.substring(COPY_OF.length()));
      }
    }
    disk.sync();
    disk.delete(MOVING); // The journal syncs the folder as it opens, before any later download.
  }
}
