package io.leveret.bench.faults.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that clients sent, were told and received, and what was done to the nodes. Thread-safe. */
public final class History {
  /** The cause of a send that took no delivery, and the offset of one that is from no stream. */
  public static final int NONE = -1;

  /** One connection of a client. It has one channel. */
  public record Link(String client, int node, int number) {}

  /** What a client knows of a send. */
  public enum Outcome {
    UNKNOWN,
    CONFIRMED,
    ROLLED_BACK
  }

  /** What is done to a node. Each excuses it for losing its clients. */
  public enum Harm {
    DISTURBED,
    IN_MINORITY
  }

  /**
   * A message with a copy for each of some queues, sent in one publish or one transaction.
   *
   * @param cause the message whose delivery the same transaction acked
   */
  record Send(int id, Link link, List<String> queues, int cause, long atMs) {}

  record Answer(Outcome outcome, long atMs) {}

  record Receipt(Link link, String queue, int id, boolean redelivered, long offset, long atMs) {}

  record Loss(Link link, String reason, long atMs) {}

  record Spell(Harm harm, int node, long fromMs, long toMs) {
    boolean covers(Link link, long atMs) {
      return link.node == node && fromMs <= atMs && atMs <= toMs;
    }
  }

  final List<Send> sends = new ArrayList<>();
  final List<Receipt> receipts = new ArrayList<>();
  final List<Loss> losses = new ArrayList<>();
  final List<Spell> spells = new ArrayList<>();
  final List<String> complaints = new ArrayList<>();
  private final Map<Integer, Answer> answers = new HashMap<>();
  private final LongSupplier clockMs;

  public History(LongSupplier clockMs) {
    this.clockMs = clockMs;
  }

  public long nowMs() {
    return clockMs.getAsLong();
  }

  /** Notes a message before it is sent, and returns its id. Ids rise. */
  public synchronized int send(Link link, List<String> queues, int cause) {
    sends.add(new Send(sends.size(), link, queues, cause, nowMs()));
    return sends.size() - 1;
  }

  public synchronized void answer(int id, Outcome outcome) {
    answers.put(id, new Answer(outcome, nowMs()));
  }

  public synchronized void receive(
      Link link, String queue, int id, boolean redelivered, long offset) {
    receipts.add(new Receipt(link, queue, id, redelivered, offset, nowMs()));
  }

  /** Notes that a client lost its connection, its channel or its consumer. */
  public synchronized void lose(Link link, String reason) {
    losses.add(new Loss(link, reason, nowMs()));
  }

  /** Notes a harm that ends now. */
  public synchronized void harm(Harm harm, int node, long fromMs) {
    spells.add(new Spell(harm, node, fromMs, nowMs()));
  }

  /** Notes what is wrong whatever else happened. */
  public synchronized void complain(String what) {
    complaints.add(what);
  }

  /** Returns how long after a moment a node first confirmed something that was sent after it. */
  public synchronized OptionalLong resumedAfterMs(int node, long momentMs) {
    return sends.stream()
        .filter(send -> send.link.node == node && send.atMs > momentMs)
        .filter(send -> outcome(send) == Outcome.CONFIRMED)
        .mapToLong(send -> answer(send).atMs - momentMs)
        .min();
  }

  Answer answer(Send send) {
    return answers.getOrDefault(send.id, new Answer(Outcome.UNKNOWN, Long.MAX_VALUE));
  }

  Outcome outcome(Send send) {
    return answer(send).outcome;
  }

  @Nullable Send find(int id) {
    return id >= 0 && id < sends.size() ? sends.get(id) : null;
  }
}
