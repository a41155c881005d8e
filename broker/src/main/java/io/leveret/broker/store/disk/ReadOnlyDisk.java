package io.leveret.broker.store.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A real folder that is only read, and that no broker can open meanwhile. */
public final class ReadOnlyDisk implements Disk {
  private final Path folder;
  private final @Nullable FileChannel lock;

  /**
   * Opens a folder that exists.
   *
   * @throws FolderInUseException if a broker has it
   */
  public ReadOnlyDisk(Path folder) throws IOException {
    if (System.getProperty(LocalDisk.claimOn(folder)) != null) {
      throw new FolderInUseException("a broker in this JVM");
    }
    Path lockFile = folder.resolve(LocalDisk.LOCK_FILE);
    this.folder = folder;
    this.lock = Files.exists(lockFile) ? FileChannel.open(lockFile, StandardOpenOption.READ) : null;
    if (lock != null && lock.tryLock(0, Long.MAX_VALUE, true) == null) {
      lock.close();
      throw new FolderInUseException("a broker");
    }
  }

  @Override
  public List<String> list() throws IOException {
    return LocalDisk.list(folder);
  }

  @Override
  public DiskFile open(String name) throws IOException {
    return new LocalDisk.LocalFile(FileChannel.open(folder.resolve(name), StandardOpenOption.READ));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    throw readOnly();
  }

  @Override
  public void delete(String name) throws IOException {
    throw readOnly();
  }

  @Override
  public void sync() {}

  @Override
  public long freeBytes() {
    return 0;
  }

  @Override
  public String describe(String name) {
    return folder.resolve(name).toString();
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
    }
  }

  private IOException readOnly() {
    return new IOException(folder + " is open for reading only");
  }
}
