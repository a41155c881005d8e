package io.leveret.broker.simulation;

import io.leveret.broker.message.Message;

/**
 * What the model knows of one message in one queue, and of the dead letter that it may become.
 *
 * @param order its place among all copies, by arrival
 * @param retryAtMs when its wait after a failed attempt is over
 */
record Copy(
    Letter letter,
    Kind home,
    long order,
    long enqueuedAtMs,
    int attempts,
    long retryAtMs,
    Place place) {
  record Key(int id, Kind home) {
    /** Identifies what a queue delivered, even as a dead letter. */
    static Key of(String queue, Message message) {
      Object home =
          Kind.GRAVEYARDS.contains(queue)
              ? message.properties().headers().get("x-first-death-queue")
              : queue;
      return new Key(Letter.idOf(message), Kind.valueOf((String) home));
    }
  }

  enum Place {
    HOME,
    /** Past its delivery limit. If a crash undoes its move, it gets one more delivery. */
    EXHAUSTED,
    /** A dead letter, or certain to become one. */
    DYING,
    /** Seen as a dead letter. */
    DEAD,
    /** Its queue was purged or deleted while it may have been on its way out. */
    DEAD_OR_GONE
  }

  Key key() {
    return new Key(letter.id(), home);
  }

  boolean isDurable() {
    return home.isDurable() && (letter.persistent() || home == Kind.QUORUM || home == Kind.STREAM);
  }

  boolean isExpired(long nowMs) {
    return home != Kind.STREAM && letter.ttlMs() > 0 && enqueuedAtMs + letter.ttlMs() < nowMs;
  }

  boolean mayBeDead(long nowMs) {
    return place != Place.HOME || (isExpired(nowMs) && home.deadLetters());
  }

  boolean mayBeGone(long nowMs) {
    return place == Place.DEAD_OR_GONE
        || (isExpired(nowMs) && !home.deadLetters() && place != Place.DEAD && place != Place.DYING);
  }

  boolean mayBeDelivered(long nowMs) {
    return place == Place.HOME
        && !isExpired(nowMs)
        && retryAtMs <= nowMs
        && letter.notBeforeMs() <= nowMs;
  }

  /**
   * Tells whether their queue must deliver this one first. A delayed one joins whenever it is due.
   */
  boolean precedes(Copy other) {
    if (home != other.home || letter.notBeforeMs() > 0) {
      return false;
    }
    return (home.hasPriorities() && letter.priority() != other.letter.priority())
        ? letter.priority() > other.letter.priority()
        : (order < other.order && other.letter.notBeforeMs() == 0);
  }

  Copy at(Place changed) {
    return new Copy(letter, home, order, enqueuedAtMs, attempts, retryAtMs, changed);
  }

  Copy failed(long nowMs) {
    boolean exhausted = home.maxAttempts > 0 && attempts + 1 >= home.maxAttempts;
    return new Copy(
        letter,
        home,
        order,
        enqueuedAtMs,
        attempts + 1,
        home == Kind.QUORUM ? nowMs + Kind.RETRY_MS : 0,
        exhausted ? Place.EXHAUSTED : place);
  }

  /** A retry's wait does not outlive the process. */
  Copy restarted() {
    return new Copy(letter, home, order, enqueuedAtMs, attempts, 0, place);
  }
}
