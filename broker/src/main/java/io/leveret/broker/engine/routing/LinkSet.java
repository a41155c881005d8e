package io.leveret.broker.engine.routing;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Links in the order that they were made. Readers share a snapshot, rebuilt after a change. */
final class LinkSet {
  private static final Link[] NO_LINKS = {};

  private final Set<Link> links = new LinkedHashSet<>(2);
  private volatile Link @Nullable [] snapshot = NO_LINKS;

  /** Removes a link from the set under a key, and that set if it is then empty. */
  static <K> void remove(Map<K, LinkSet> sets, K key, Link link) {
    sets.computeIfPresent(
        key,
        (same, set) -> {
          set.remove(link);
          return set.isEmpty() ? null : set;
        });
  }

  synchronized int size() {
    return links.size();
  }

  synchronized void add(Link link) {
    links.add(link);
    snapshot = null;
  }

  synchronized void remove(Link link) {
    links.remove(link);
    snapshot = null;
  }

  synchronized boolean isEmpty() {
    return links.isEmpty();
  }

  Link[] all() {
    Link[] known = snapshot;
    return known != null ? known : rebuild();
  }

  void forEach(Consumer<Link> action) {
    for (Link link : all()) {
      action.accept(link);
    }
  }

  private synchronized Link[] rebuild() {
    Link[] rebuilt = links.toArray(NO_LINKS);
    snapshot = rebuilt;
    return rebuilt;
  }
}
