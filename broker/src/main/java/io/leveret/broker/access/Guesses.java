package io.leveret.broker.access;

import static java.util.Objects.requireNonNullElseGet;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The wrong passwords of the last minute, which decide how soon the next is checked. They are
 * counted by where they came from, so a stranger slows nobody elsewhere, and one that is repeated
 * counts once, so a client with an old password slows nobody at all. Not thread-safe.
 */
final class Guesses {
  static final int FREE = 10;
  static final long MEMORY_NS = TimeUnit.MINUTES.toNanos(1);
  static final long PAUSE_NS = TimeUnit.SECONDS.toNanos(1);
  private static final int MAX_REMEMBERED = 4_096;

  private record Caller(Object network, String user) {}

  private final LongSupplier clockNs;
  private final Map<Object, Recent> byNetwork = new LinkedHashMap<>();

  /** Only a login adds to these, so strangers cannot push any out. */
  private final Map<Caller, Recent> familiar = new LinkedHashMap<>();

  Guesses(LongSupplier clockNs) {
    this.clockNs = clockNs;
  }

  /**
   * Tells whether a password may be compared at once. That must be rationed, since a guesser who
   * hears no prompt yes need not wait for the no.
   */
  boolean maySkipTheLine(Object network, String user) {
    Recent missed = familiar.get(new Caller(network, user));
    return missed != null && !missed.areMany();
  }

  /** Notes a password that skipped the line, and was not recognized. */
  void missed(Object network, String user, Object guess) {
    touch(familiar, new Caller(network, user)).add(guess);
  }

  /** Tells whether the next of a network's waiting passwords may be checked now. */
  boolean isDue(Object network) {
    Recent wrong = byNetwork.get(network);
    return wrong == null || !wrong.areMany() || clockNs.getAsLong() - wrong.lastNs >= PAUSE_NS;
  }

  void refused(Object network, Object guess) {
    touch(byNetwork, network).add(guess);
  }

  /** It forgives nothing, or a guesser would gain from each login of a neighbour. */
  void admitted(Object network, String user) {
    touch(familiar, new Caller(network, user));
  }

  private <K> Recent touch(Map<K, Recent> map, K key) {
    return putLast(map, key, requireNonNullElseGet(map.get(key), Recent::new), MAX_REMEMBERED);
  }

  private static <K, V> V putLast(Map<K, V> map, K key, V value, int maxSize) {
    map.remove(key);
    map.put(key, value);
    if (map.size() > maxSize) {
      map.remove(map.keySet().iterator().next());
    }
    return value;
  }

  private final class Recent {
    private final Map<Object, Long> timesNs = new LinkedHashMap<>();
    long lastNs;

    void add(Object guess) {
      lastNs = clockNs.getAsLong();
      putLast(timesNs, guess, lastNs, FREE);
    }

    boolean areMany() {
      return timesNs.size() == FREE
          && clockNs.getAsLong() - timesNs.values().iterator().next() < MEMORY_NS;
    }
  }
}
