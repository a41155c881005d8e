package io.leveret.broker.store;

import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the index within its share of the heap, by moving the least recently used pages to a
 * scratch file. That file is never synced: each start rebuilds the index from the journal.
 */
final class PageCache implements Closeable {
  private static final String FILE = "index.tmp";
  private static final int SLOT_BYTES = IndexPage.MAX_ENTRIES * IndexPage.STRIDE * Long.BYTES;

  private final Disk disk;
  private final long maxBytes;
  private final Set<IndexPage> loaded = new LinkedHashSet<>();
  private final BitSet usedSlots = new BitSet();
  private final ByteBuffer transfer =
      ByteBuffer.allocateDirect(SLOT_BYTES).order(java.nio.ByteOrder.nativeOrder());
  private @Nullable DiskFile file;
  private @Nullable IndexPage newest;
  private long bytes;
  private int slotsInUse;

  PageCache(Disk disk, long maxBytes) {
    this.disk = disk;
    this.maxBytes = maxBytes;
  }

  /** Loads a page if it must, and counts its growth. Any other page may be unloaded. */
  IndexPage use(IndexPage page) throws IOException {
    if (page != newest) {
      newest = page;
      loaded.remove(page);
      loaded.add(page);
    }
    if (page.cells == IndexPage.UNLOADED) {
      page.cells = new long[Math.max(1, page.size) * IndexPage.STRIDE];
      file().read(transfer.clear().limit(usedBytes(page)), (long) page.slot * SLOT_BYTES);
      transfer.flip().asLongBuffer().get(page.cells, 0, page.size * IndexPage.STRIDE);
    }
    count(page, page.cells.length * Long.BYTES);
    while (bytes > maxBytes && loaded.size() > 1) {
      unload(loaded.iterator().next());
    }
    return page;
  }

  void free(IndexPage page) throws IOException {
    loaded.remove(page);
    count(page, 0);
    if (page.slot >= 0) {
      usedSlots.clear(page.slot);
      if (--slotsInUse == 0) {
        close(); // Gives the space back once a backlog is gone.
      }
    }
  }

  private void unload(IndexPage page) throws IOException {
    if (page.slot < 0) {
      page.slot = usedSlots.nextClearBit(0);
      usedSlots.set(page.slot);
      slotsInUse++;
    }
    if (page.dirty) {
      transfer.clear().asLongBuffer().put(page.cells, 0, page.size * IndexPage.STRIDE);
      file().write(transfer.limit(usedBytes(page)), (long) page.slot * SLOT_BYTES);
      page.dirty = false;
    }
    page.cells = IndexPage.UNLOADED;
    loaded.remove(page);
    count(page, 0);
  }

  private void count(IndexPage page, int pageBytes) {
    bytes += pageBytes - page.countedBytes;
    page.countedBytes = pageBytes;
  }

  private static int usedBytes(IndexPage page) {
    return page.size * IndexPage.STRIDE * Long.BYTES;
  }

  private DiskFile file() throws IOException {
    if (file == null) {
      file = disk.open(FILE);
    }
    return file;
  }

  /** Deletes the scratch file that an earlier run left, unless this one has taken it over. */
  void deleteLeftover() throws IOException {
    if (file == null) {
      disk.delete(FILE);
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
      disk.delete(FILE);
    }
  }
}
