package io.leveret.bench.faults.history;

import io.leveret.bench.faults.history.History.Harm;
import io.leveret.bench.faults.history.History.Link;
import io.leveret.bench.faults.history.History.Loss;
import io.leveret.bench.faults.history.History.Outcome;
import io.leveret.bench.faults.history.History.Receipt;
import io.leveret.bench.faults.history.History.Send;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds a history against the cluster's promises. The history must end with an audit: a client that
 * reads all that is left in every queue, while nothing fails.
 */
public final class Checker {
  public static final String AUDITOR = "auditor";

  /** The ways to break a promise. */
  public enum Breach {
    LOST,
    INVENTED,
    UNMARKED_REPEAT,
    DUPLICATE,
    OUT_OF_ORDER,
    TORN_TRANSACTION,
    WRONG_OFFSET,
    MINORITY_CONFIRMED,
    CLIENT_DROPPED,
    COMPLAINT
  }

  private record Copy(String queue, int id) {}

  private record Place(String queue, long offset) {}

  private record Lane(Link from, String queue, Link to) {}

  private final History history;
  private final Set<String> unordered;
  private final Map<Copy, List<Receipt>> receipts = new HashMap<>();
  private final Map<Breach, List<String>> breaches = new EnumMap<>(Breach.class);

  private Checker(History history, Set<String> unordered) {
    this.history = history;
    this.unordered = unordered;
  }

  /**
   * Returns each case of each breach.
   *
   * @param unordered the queues that do not promise their publishers' order
   */
  public static Map<Breach, List<String>> check(History history, Set<String> unordered) {
    synchronized (history) {
      Checker checker = new Checker(history, unordered);
      history.receipts.forEach(checker::checkOrigin);
      history.sends.forEach(checker::checkArrival);
      history.sends.forEach(checker::checkMajority);
      history.losses.forEach(checker::checkExcuse);
      checker.receipts.values().forEach(checker::checkRepeats);
      checker.checkOrder();
      checker.checkOffsets();
      checker.checkMoves();
      history.complaints.forEach(what -> checker.report(Breach.COMPLAINT, what));
      return checker.breaches;
    }
  }

  /** Says how much the checks had to look at. */
  public static String summarize(History history) {
    synchronized (history) {
      return "%,d sends (%,d unanswered, %,d rolled back, %,d to a minority), %,d deliveries (%,d marked), %,d connections lost"
          .formatted(
              history.sends.size(),
              history.sends.stream().filter(s -> history.outcome(s) == Outcome.UNKNOWN).count(),
              history.sends.stream().filter(s -> history.outcome(s) == Outcome.ROLLED_BACK).count(),
              history.sends.stream().filter(s -> inMinority(history, s, s.atMs())).count(),
              history.receipts.size(),
              history.receipts.stream().filter(Receipt::redelivered).count(),
              history.losses.size());
    }
  }

  private void checkOrigin(Receipt receipt) {
    Send send = history.find(receipt.id());
    if (send == null
        || !send.queues().contains(receipt.queue())
        || history.outcome(send) == Outcome.ROLLED_BACK) {
      report(Breach.INVENTED, receipt + " of " + send);
    }
    receipts
        .computeIfAbsent(new Copy(receipt.queue(), receipt.id()), c -> new ArrayList<>())
        .add(receipt);
  }

  private void checkArrival(Send send) {
    List<String> missing = send.queues().stream().filter(q -> of(q, send).isEmpty()).toList();
    if (!missing.isEmpty() && history.outcome(send) == Outcome.CONFIRMED) {
      report(Breach.LOST, send + " " + history.answer(send) + " is not in " + missing);
    }
    if (!missing.isEmpty() && missing.size() < send.queues().size()) {
      report(Breach.TORN_TRANSACTION, send + " is not in " + missing);
    }
  }

  private void checkMajority(Send send) {
    if (history.outcome(send) == Outcome.CONFIRMED
        && inMinority(history, send, history.answer(send).atMs())) {
      report(Breach.MINORITY_CONFIRMED, send + " " + history.answer(send));
    }
  }

  private static boolean inMinority(History history, Send send, long untilMs) {
    return history.spells.stream()
        .filter(spell -> spell.harm() == Harm.IN_MINORITY && spell.fromMs() < send.atMs())
        .anyMatch(spell -> spell.covers(send.link(), untilMs));
  }

  private void checkExcuse(Loss loss) {
    if (history.spells.stream().noneMatch(spell -> spell.covers(loss.link(), loss.atMs()))) {
      report(Breach.CLIENT_DROPPED, loss.toString());
    }
  }

  /** A paused node may pass on a first delivery after another node has passed on the second. */
  private void checkRepeats(List<Receipt> all) {
    if (all.get(0).offset() != History.NONE) {
      if (all.stream().map(Receipt::offset).distinct().count() > 1) {
        report(Breach.DUPLICATE, all.toString());
      }
      return;
    }
    Set<Link> seenBy = new HashSet<>();
    int unmarked = 0;
    for (Receipt receipt : all) {
      boolean again = !seenBy.add(receipt.link());
      if (!receipt.redelivered() && (++unmarked > 1 || again)) {
        report(Breach.UNMARKED_REPEAT, all.toString());
      }
      if (again && isAudit(receipt)) {
        report(Breach.DUPLICATE, all.toString());
      }
    }
  }

  /** Only what comes back to a queue may be late. From another consumer it may come unmarked. */
  private void checkOrder() {
    Map<String, Set<Integer>> readers = new HashMap<>();
    history.receipts.stream()
        .filter(r -> !isAudit(r))
        .forEach(
            r -> readers.computeIfAbsent(r.queue(), q -> new HashSet<>()).add(r.link().node()));
    Map<Lane, Receipt> last = new HashMap<>();
    for (Receipt receipt : history.receipts) {
      Send send = history.find(receipt.id());
      if (send != null
          && !unordered.contains(receipt.queue())
          && (isAudit(receipt)
              || (!receipt.redelivered()
                  && readers.getOrDefault(receipt.queue(), Set.of()).size() == 1))) {
        Receipt before = last.put(new Lane(send.link(), receipt.queue(), receipt.link()), receipt);
        if (before != null && before.id() > receipt.id()) {
          report(Breach.OUT_OF_ORDER, receipt + " after " + before);
        }
      }
    }
  }

  private void checkOffsets() {
    Map<Place, Receipt> first = new HashMap<>();
    Map<Link, Receipt> last = new HashMap<>();
    for (Receipt receipt : history.receipts) {
      if (receipt.offset() != History.NONE) {
        Receipt known = first.putIfAbsent(new Place(receipt.queue(), receipt.offset()), receipt);
        Receipt before = last.put(receipt.link(), receipt);
        if (known != null && known.id() != receipt.id()) {
          report(Breach.WRONG_OFFSET, receipt + " was " + known);
        } else if (before == null
            ? isAudit(receipt) && receipt.offset() != 0
            : receipt.offset() != before.offset() + 1) {
          report(Breach.WRONG_OFFSET, receipt + " after " + before);
        }
      }
    }
  }

  /** What transactions consume is moved on by exactly one of them, or else is left in its queue. */
  private void checkMoves() {
    Map<Integer, List<Send>> moves = new HashMap<>();
    for (Send send : history.sends) {
      if (send.cause() != History.NONE) {
        List<Send> effective = moves.computeIfAbsent(send.cause(), cause -> new ArrayList<>());
        if (send.queues().stream().anyMatch(queue -> !of(queue, send).isEmpty())) {
          effective.add(send);
        }
      }
    }
    moves.forEach(
        (id, effective) -> {
          Send input = history.find(id);
          boolean left =
              input != null && of(input.queues().get(0), input).stream().anyMatch(Checker::isAudit);
          if (effective.size() + (left ? 1 : 0) != 1) {
            report(
                Breach.TORN_TRANSACTION,
                input + (left ? " is left" : " is gone") + ", and was moved by " + effective);
          }
        });
  }

  private List<Receipt> of(String queue, Send send) {
    return receipts.getOrDefault(new Copy(queue, send.id()), List.of());
  }

  private static boolean isAudit(Receipt receipt) {
    return receipt.link().client().equals(AUDITOR);
  }

  private void report(Breach breach, String what) {
    breaches.computeIfAbsent(breach, b -> new ArrayList<>()).add(what);
  }
}
