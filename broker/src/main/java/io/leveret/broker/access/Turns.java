package io.leveret.broker.access;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A fair queue. Each item has a path of keys, and at every level the keys take turns, so a crowd
 * under one key delays the others by one item. All paths have one length. Not thread-safe.
 */
final class Turns<T> {
  private final Map<Object, Turns<T>> branches = new LinkedHashMap<>();
  private @Nullable T item;

  /** Adds an item under a path that no other has. */
  void add(List<?> path, T added) {
    Turns<T> node = this;
    for (Object key : path) {
      node = node.branches.computeIfAbsent(key, absent -> new Turns<>());
    }
    node.item = added;
  }

  void remove(List<?> path) {
    if (!path.isEmpty()) {
      branches.computeIfPresent(
          path.get(0),
          (key, branch) -> {
            branch.remove(path.subList(1, path.size()));
            return branch.branches.isEmpty() ? null : branch;
          });
    }
  }

  boolean isEmpty() {
    return branches.isEmpty();
  }

  /** Takes the next item whose first key is due. The keys that are not keep their places. */
  @Nullable T poll(Predicate<Object> due) {
    Object key = branches.keySet().stream().filter(due).findFirst().orElse(null);
    if (key == null) {
      return item;
    }
    Turns<T> branch = requireNonNull(branches.remove(key));
    T next = branch.poll(any -> true);
    if (!branch.branches.isEmpty()) {
      branches.put(key, branch);
    }
    return next;
  }
}
