package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A transaction on a broker without the extensions. The client keeps its work until the commit, and
 * each session then commits its own part.
 */
final class PlainTransaction implements Transaction {
  private record Part(
      List<SendingSession.Outgoing> publishes,
      Map<RemoteDelivery, JmsFields.Settlement> settlements) {}

  private final Map<PlainSession, Part> parts = new LinkedHashMap<>();
  private boolean over;

  synchronized void add(PlainSession session, SendingSession.Outgoing outgoing) {
    part(session).publishes().add(outgoing);
  }

  synchronized void add(
      PlainSession session, RemoteDelivery delivery, JmsFields.Settlement settlement) {
    part(session).settlements().put(delivery, settlement);
  }

  @Override
  public synchronized boolean isEmpty() {
    return parts.isEmpty();
  }

  /**
   * The work stays in the client, where a crash undoes it. That loses nothing only if it began with
   * a message, which then comes again.
   */
  @Override
  public CompletableFuture<Void> prepare(BranchId id) {
    synchronized (this) {
      if (!over && parts.values().stream().anyMatch(part -> !part.settlements().isEmpty())) {
        return RemoteSession.DONE;
      }
    }
    BrokerException refusal =
        PRECONDITION_FAILED.because(
            "this broker has no XA, so a crash could lose what a two-phase commit sends, unless it"
                + " receives too. Send through a pool with LocalTransaction support");
    return rollback().thenCompose(undone -> failedFuture(refusal));
  }

  /** Publishes go first, so that a failure between two parts doubles work and loses none. */
  @Override
  public CompletableFuture<Void> commit() {
    if (!end()) {
      throw over();
    }
    List<PlainSession> left = new ArrayList<>(parts.keySet());
    left.sort(
        Comparator.comparing(session -> requireNonNull(parts.get(session)).publishes().isEmpty()));
    for (int i = 0; i < left.size(); i++) {
      Part part = requireNonNull(parts.remove(left.get(i)));
      try {
        left.get(i).commit(part.publishes(), part.settlements());
      } catch (BrokerException e) {
        requeue();
        throw i == 0 ? e : INTERNAL_ERROR.because("the commit failed in part: " + e.getMessage());
      }
    }
    return RemoteSession.DONE;
  }

  @Override
  public CompletableFuture<Void> rollback() {
    if (end()) {
      requeue();
    }
    return RemoteSession.DONE;
  }

  private void requeue() {
    parts.forEach((session, part) -> session.requeue(part.settlements().keySet()));
  }

  /** Tells whether it was still open. The caller then has its parts to itself. */
  private synchronized boolean end() {
    boolean wasOpen = !over;
    over = true;
    return wasOpen;
  }

  private Part part(PlainSession session) {
    if (over) {
      throw over();
    }
    return parts.computeIfAbsent(
        session, first -> new Part(new ArrayList<>(), new LinkedHashMap<>()));
  }

  private static BrokerException over() {
    return PRECONDITION_FAILED.because("the transaction is over");
  }
}
