package io.leveret.broker.engine.queue;

import io.leveret.broker.store.Changes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One batch's look into its queues' duplicate windows, which stay locked until it is closed. */
final class DuplicateCheck implements AutoCloseable {
  private record Key(DuplicateWindow window, UUID id) {}

  private final List<DuplicateWindow> locked = new ArrayList<>();
  private final Map<Key, Entry> fresh = new LinkedHashMap<>();
  private final Map<Entry, Entry> repeatedInBatch = new HashMap<>();

  /** Marks the entries that repeat an id. */
  DuplicateCheck(Collection<Visit> visits, long nowMs) {
    // In the order of their ids, so that two batches cannot wait for each other.
    for (Visit visit :
        visits.stream().sorted(Comparator.comparingLong(each -> each.queue.id())).toList()) {
      DuplicateWindow window = visit.queue.duplicates;
      if (window != null) {
        window.lock.lock();
        locked.add(window);
        visit.arriving.forEach(entry -> check(window, entry, nowMs));
      }
    }
  }

  private void check(DuplicateWindow window, Entry entry, long nowMs) {
    UUID id = entry.mayRepeat ? null : DuplicateWindow.idOf(entry.message());
    if (id == null) {
      return;
    }
    Entry original =
        window.contains(id, nowMs) ? entry : fresh.putIfAbsent(new Key(window, id), entry);
    if (original != null) {
      entry.duplicate = true;
      repeatedInBatch.put(entry, original);
    }
  }

  /** Remembers the ids that got in. A repeat of a message that was refused is refused too. */
  void record(Changes changes) {
    repeatedInBatch.forEach((repeat, original) -> repeat.refused = original.refused);
    fresh.forEach(
        (key, entry) -> {
          if (!entry.refused) {
            key.window.add(key.id, entry, changes);
          }
        });
  }

  @Override
  public void close() {
    locked.forEach(window -> window.lock.unlock());
  }
}
