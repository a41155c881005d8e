package io.leveret.broker.store;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One list's entries by key, in pages. It keeps each segment's count of what is live there. */
final class ListIndex {
  private static final int MIN_PAGE_ENTRIES = 32;

  private final Segments segments;
  private final PageCache cache;
  private final NavigableMap<Long, IndexPage> pages = new TreeMap<>();
  private long messages;
  private long bodyBytes;

  ListIndex(Segments segments, PageCache cache) {
    this.segments = segments;
    this.cache = cache;
  }

  boolean isEmpty() {
    return messages == 0;
  }

  /** Adds an entry, or moves the one with its key. */
  void put(IndexEntry entry) throws IOException {
    IndexPage page = pageFor(entry.key());
    int at = page.search(entry.key());
    if (!page.has(at, entry.key())) {
      if (page.size == IndexPage.MAX_ENTRIES) {
        split(page, at, entry.key());
        put(entry);
        return;
      }
      page.open(at);
    } else if (page.isLive(at)) {
      count(page.get(at), -1);
    }
    page.set(at, entry);
    count(entry, 1);
  }

  private void split(IndexPage page, int at, long key) throws IOException {
    // A list that only grows at its end keeps its pages full.
    int from = at == page.size && page.floor == pages.lastKey() ? at : page.size / 2;
    IndexPage above = page.splitAt(from, from == page.size ? key : page.key(from));
    pages.put(above.floor, above);
    cache.use(above);
  }

  void update(long key, int state) throws IOException {
    for (IndexEntry entry : range(key, key, 1, Long.MAX_VALUE)) {
      put(entry.withState(state));
    }
  }

  void remove(long firstKey, long lastKey) throws IOException {
    for (Iterator<IndexPage> covering = covering(firstKey, lastKey).iterator();
        covering.hasNext(); ) {
      IndexPage page = cache.use(covering.next());
      for (int at = page.search(firstKey); at < page.size && page.key(at) <= lastKey; at++) {
        if (page.isLive(at)) {
          count(page.get(at), -1);
          page.remove(at);
        }
      }
      if (page.live == 0) {
        covering.remove();
        cache.free(page);
      }
    }
    if (isEmpty()) {
      for (IndexPage leftBySplit : pages.values()) {
        cache.free(leftBySplit);
      }
    }
  }

  /** Returns entries in order, until there are enough of them or of their bytes. */
  List<IndexEntry> range(long firstKey, long lastKey, int maxCount, long maxBytes)
      throws IOException {
    List<IndexEntry> found = new ArrayList<>();
    long bytes = 0;
    for (IndexPage page : covering(firstKey, lastKey)) {
      cache.use(page);
      for (int at = page.search(firstKey); at < page.size && page.key(at) <= lastKey; at++) {
        if (page.isLive(at)) {
          IndexEntry entry = page.get(at);
          found.add(entry);
          bytes += entry.recordBytes();
          if (found.size() == maxCount || bytes >= maxBytes) {
            return found;
          }
        }
      }
    }
    return found;
  }

  ListSummary summary() throws IOException {
    long firstKey = range(Long.MIN_VALUE, Long.MAX_VALUE, 1, Long.MAX_VALUE).get(0).key();
    IndexPage last =
        cache.use(
            pages.descendingMap().values().stream()
                .filter(page -> page.live > 0)
                .findFirst()
                .orElseThrow());
    return new ListSummary(messages, bodyBytes, firstKey, last.key(last.size - 1));
  }

  private Collection<IndexPage> covering(long firstKey, long lastKey) {
    Long floor = pages.floorKey(firstKey);
    return pages.subMap(floor == null ? firstKey : floor, true, lastKey, true).values();
  }

  private IndexPage pageFor(long key) throws IOException {
    Map.Entry<Long, IndexPage> below = pages.floorEntry(key);
    if (below == null) {
      return cache.use(pages.computeIfAbsent(Long.MIN_VALUE, IndexPage::new));
    }
    IndexPage page = below.getValue();
    // When many lists grow at once, reading each one's last page back to add to it would thrash.
    boolean startsAnother =
        page.cells == IndexPage.UNLOADED && key > page.ceiling && page.size >= MIN_PAGE_ENTRIES;
    return cache.use(startsAnother ? pages.computeIfAbsent(key, IndexPage::new) : page);
  }

  private void count(IndexEntry entry, int sign) {
    messages += sign;
    bodyBytes += (long) sign * entry.bodyBytes();
    Segment segment = segments.at(entry.location());
    segment.liveMessages += sign;
    segment.liveBytes += (long) sign * (entry.recordBytes() / entry.sharers());
  }
}
