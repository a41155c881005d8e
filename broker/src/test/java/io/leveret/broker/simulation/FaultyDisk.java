package io.leveret.broker.simulation;

import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/**
 * A folder in memory that keeps only what was synced. A power cut drops, tears and reorders the
 * rest, and any call can be made to fail.
 */
public final class FaultyDisk implements Disk {
  /** What goes wrong. */
  public enum Fault {
    /** This call and every later one fails, as the process is gone. */
    CRASH,
    /** This call fails. A failed sync forgets its writes, which stay readable, as on Linux. */
    EIO,
    /** The disk is full from this call on. */
    ENOSPC
  }

  private record Naming(String from, String to, FaultyFile file) {
    void applyTo(Map<String, FaultyFile> folder) {
      if (from != null) {
        folder.remove(from);
      }
      if (to != null) {
        folder.put(to, file);
      }
    }
  }

  private final Random random;
  private final Map<String, FaultyFile> files = new TreeMap<>();
  private final Map<String, FaultyFile> syncedFiles = new TreeMap<>();
  private final List<Naming> unsynced = new ArrayList<>();
  private BooleanSupplier skipsSync = () -> false;
  private long capacity = Long.MAX_VALUE;
  private Fault fault;
  private long callsToFault;
  private boolean countsFolderSyncsOnly;
  private boolean struck;

  public FaultyDisk(Random random) {
    this.random = random;
  }

  /** Lets so many calls succeed first. */
  public void inject(Fault kind, long afterCalls) {
    fault = kind;
    callsToFault = afterCalls;
    struck = false;
    countsFolderSyncsOnly = false;
  }

  /** Aims at the short moments in which a change to the folder is not synced. */
  public void injectAtFolderSync(Fault kind, long afterSyncs) {
    inject(kind, afterSyncs);
    countsFolderSyncsOnly = true;
  }

  public void heal() {
    inject(null, 0);
  }

  public boolean hasStruck() {
    return struck;
  }

  public void setCapacity(long bytes) {
    capacity = bytes;
  }

  /** Makes a sync do nothing whenever the test says so, as if it were not in the code. */
  public void skipSyncs(BooleanSupplier test) {
    skipsSync = test;
  }

  public void cutPower() {
    unsynced.stream()
        .filter(naming -> random.nextBoolean())
        .forEach(naming -> naming.applyTo(syncedFiles));
    unsynced.clear();
    syncedFiles.replaceAll((name, file) -> file.afterPowerCut(random));
    files.clear();
    files.putAll(syncedFiles);
  }

  /** Returns the files as a reader would see them, in a form that can be compared. */
  public Map<String, ByteBuffer> contents() {
    Map<String, ByteBuffer> contents = new TreeMap<>();
    files.forEach((name, file) -> contents.put(name, ByteBuffer.wrap(file.bytes())));
    return contents;
  }

  /** Returns a healthy disk with what a reader would see on this one now. */
  public FaultyDisk copy() {
    FaultyDisk copy = new FaultyDisk(random);
    files.forEach((name, file) -> copy.put(name, file.bytes()));
    return copy;
  }

  public byte[] get(String name) {
    return files.get(name).bytes();
  }

  public void put(String name, byte[] bytes) {
    files.put(name, new FaultyFile(bytes));
    syncedFiles.put(name, files.get(name));
  }

  public long usedBytes() {
    return files.values().stream().mapToLong(FaultyFile::size).sum();
  }

  @Override
  public List<String> list() throws IOException {
    call();
    return List.copyOf(files.keySet());
  }

  @Override
  public DiskFile open(String name) throws IOException {
    call();
    if (!files.containsKey(name)) {
      change(new Naming(null, name, new FaultyFile(new byte[0])));
    }
    return new Handle(files.get(name));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    call();
    if (!files.containsKey(from)) {
      throw new NoSuchFileException(from);
    }
    change(new Naming(from, to, files.get(from)));
  }

  @Override
  public void delete(String name) throws IOException {
    call();
    change(new Naming(name, null, null));
  }

  @Override
  public void sync() throws IOException {
    if (fails(true)) {
      throw ioError();
    }
    if (!skipsSync.getAsBoolean()) {
      unsynced.forEach(naming -> naming.applyTo(syncedFiles));
      unsynced.clear();
    }
  }

  @Override
  public long freeBytes() throws IOException {
    call();
    return isFull() ? 0 : Math.max(0, capacity - usedBytes());
  }

  @Override
  public String describe(String name) {
    return name;
  }

  @Override
  public void close() {}

  private void change(Naming naming) {
    naming.applyTo(files);
    unsynced.add(naming);
  }

  private boolean isFull() {
    return struck && fault == Fault.ENOSPC;
  }

  private boolean fails(boolean folderSync) {
    boolean strikes =
        fault != null && (folderSync || !countsFolderSyncsOnly) && callsToFault-- == 0;
    struck |= strikes;
    return fault == Fault.CRASH ? struck : strikes && fault == Fault.EIO;
  }

  private void call() throws IOException {
    if (fails(false)) {
      throw ioError();
    }
  }

  private static IOException ioError() {
    return new IOException("Input/output error");
  }

  private final class Handle implements DiskFile {
    private final FaultyFile file;
    private boolean closed;

    Handle(FaultyFile file) {
      this.file = file;
    }

    @Override
    public long size() throws IOException {
      call();
      return file().size();
    }

    @Override
    public void read(ByteBuffer into, long position) throws IOException {
      call();
      file().read(into, (int) position);
    }

    @Override
    public void write(ByteBuffer from, long position) throws IOException {
      boolean dead = struck && fault == Fault.CRASH;
      boolean fails = fails(false);
      long growth = position + from.remaining() - file().size();
      boolean full =
          growth > 0
              && (isFull() || (capacity != Long.MAX_VALUE && usedBytes() + growth > capacity));
      byte[] bytes =
          new byte
              [dead ? 0 : fails || full ? random.nextInt(from.remaining() + 1) : from.remaining()];
      from.get(bytes);
      file.write(bytes, (int) position);
      if (fails || full) {
        throw fails ? ioError() : new IOException("No space left on device");
      }
    }

    @Override
    public void sync() throws IOException {
      if (fails(false)) {
        if (fault == Fault.EIO) {
          file().flushSome(random);
        }
        throw ioError();
      }
      if (!skipsSync.getAsBoolean()) {
        file().flushAll();
      }
    }

    @Override
    public void close() {
      closed = true;
    }

    private FaultyFile file() throws IOException {
      if (closed) {
        throw new ClosedChannelException();
      }
      return file;
    }
  }
}
