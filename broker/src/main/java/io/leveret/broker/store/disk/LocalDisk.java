package io.leveret.broker.store.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A real folder, locked against other brokers for as long as it is open. */
public final class LocalDisk implements Disk {
  static final String LOCK_FILE = "lock";

  private final Path folder;
  private final FileChannel lock;
  private final String claim;
  private final DirectWriter direct = new DirectWriter();

  private LocalDisk(Path folder, FileChannel lock, String claim) {
    this.folder = folder;
    this.lock = lock;
    this.claim = claim;
  }

  /**
   * Opens a folder, and creates it, readable by its owner alone, if it is not there.
   *
   * @throws FolderInUseException if another broker has it
   */
  public static LocalDisk open(Path folder) throws IOException {
    create(folder.toAbsolutePath());
    // Closing any channel to a file drops the whole process's lock on it, so a second broker in
    // this JVM must be turned away before it opens one. System properties span class loaders.
    String claim = claimOn(folder);
    if (System.getProperties().putIfAbsent(claim, "held") != null) {
      throw new FolderInUseException("another broker in this JVM");
    }
    try {
      return new LocalDisk(folder, lock(folder.resolve(LOCK_FILE)), claim);
    } catch (IOException | RuntimeException e) {
      System.getProperties().remove(claim);
      throw e;
    }
  }

  static String claimOn(Path folder) throws IOException {
    return "io.leveret.lock:" + folder.toRealPath();
  }

  private static void create(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent == null || Files.isDirectory(folder)) {
      return;
    }
    create(parent);
    if (isPosix(folder)) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder);
    }
    sync(parent);
  }

  private static FileChannel lock(Path file) throws IOException {
    FileChannel channel = FileChannel.open(file, CREATE, WRITE);
    try {
      if (channel.tryLock() == null) {
        throw new FolderInUseException("another broker");
      }
      return channel;
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  @Override
  public List<String> list() throws IOException {
    return list(folder);
  }

  public static List<String> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  @Override
  public DiskFile open(String name) throws IOException {
    return new LocalFile(openPrivate(folder.resolve(name), CREATE, READ, WRITE));
  }

  /** A file that this creates is its owner's alone, since anyone may have made the folder. */
  public static FileChannel openPrivate(Path file, OpenOption... options) throws IOException {
    return isPosix(file)
        ? FileChannel.open(
            file,
            Set.of(options),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))
        : FileChannel.open(file, options);
  }

  @Override
  public boolean write(String name, List<ByteBuffer> parts, long position) throws IOException {
    return !direct.tryWrite(folder.resolve(name), parts, position)
        && Disk.super.write(name, parts, position);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Files.move(folder.resolve(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void delete(String name) throws IOException {
    Files.deleteIfExists(folder.resolve(name));
  }

  @Override
  public void sync() throws IOException {
    sync(folder);
  }

  public static void sync(Path folder) throws IOException {
    // Windows cannot open a folder; NTFS journals changes to one by itself.
    if (isPosix(folder)) {
      try (FileChannel channel = FileChannel.open(folder, READ)) {
        channel.force(true);
      }
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  @Override
  public long freeBytes() {
    return folder.toFile().getUsableSpace();
  }

  @Override
  public String describe(String name) {
    return folder.resolve(name).toString();
  }

  @Override
  public void close() throws IOException {
    if (lock.isOpen()) {
      try {
        lock.close();
      } finally {
        System.getProperties().remove(claim);
      }
    }
  }

  record LocalFile(FileChannel channel) implements DiskFile {
    /** The JDK copies a heap buffer through a direct one of its size, which each thread keeps. */
    private static final int MAX_CALL_BYTES = 1 << 20;

    private static ByteBuffer nextPart(ByteBuffer whole) {
      return whole.slice(whole.position(), Math.min(whole.remaining(), MAX_CALL_BYTES));
    }

    @Override
    public long size() throws IOException {
      return channel.size();
    }

    @Override
    public void read(ByteBuffer into, long position) throws IOException {
      for (int read = 0; into.hasRemaining() && read >= 0; position += read) {
        read = channel.read(nextPart(into), position);
        into.position(into.position() + Math.max(0, read));
      }
    }

    @Override
    public void write(ByteBuffer from, long position) throws IOException {
      while (from.hasRemaining()) {
        int written = channel.write(nextPart(from), position);
        from.position(from.position() + written);
        position += written;
      }
    }

    @Override
    public void sync() throws IOException {
      channel.force(false);
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
