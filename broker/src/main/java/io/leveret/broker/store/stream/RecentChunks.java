package io.leveret.broker.store.stream;

import java.lang.ref.WeakReference;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest chunks that were written past the operating system's cache, so that readers who keep
 * up do not fetch them from the disk. They are held weakly, and so take nothing from the memory
 * budget.
 */
final class RecentChunks {
  private static final int MAX_CHUNKS = 256;

  private final Map<Long, WeakReference<Chunk.Content>> byOffset = new LinkedHashMap<>();

  synchronized void add(Chunk.Content chunk) {
    byOffset.put(chunk.header().firstOffset(), new WeakReference<>(chunk));
    if (byOffset.size() > MAX_CHUNKS) {
      byOffset.remove(byOffset.keySet().iterator().next());
    }
  }

  synchronized Chunk.@Nullable Content startingAt(long offset) {
    WeakReference<Chunk.Content> chunk = byOffset.get(offset);
    return chunk == null ? null : chunk.get();
  }
}
