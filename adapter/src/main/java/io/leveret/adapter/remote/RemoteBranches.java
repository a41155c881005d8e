package io.leveret.adapter.remote;

import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;

import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Transaction;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Login;
import io.leveret.jms.xa.PreparedBranches;
import jakarta.jms.JMSException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Sees each decision through to a broker that may go away between the two phases. Servers try again
 * only after minutes, or at their next start, and the branch's messages would be stuck until then.
 */
final class RemoteBranches extends PreparedBranches {
  private static final Logger LOG = System.getLogger(RemoteBranches.class.getName());

  /** Outlasts a restart of the broker, so that most commits need no recovery by the server. */
  private static final long COMMIT_WAIT_SECONDS = 30;

  private final DoubtMarker marker;
  private final DecisionFiles files;
  private final Map<BranchId, Transaction> undecided = new ConcurrentHashMap<>();

  /** A commit stays here until the server has heard that it is done. */
  private final Map<BranchId, Decision> owed = new ConcurrentHashMap<>();

  private record Decision(
      boolean commit, Failures.Call<Link> dial, CompletableFuture<Void> delivered) {}

  RemoteBranches(DoubtMarker marker, DecisionFiles files, Connector broker) {
    this.marker = marker;
    this.files = files;
    for (DecisionFiles.Decision left : files.readAll()) {
      Login own = new Login(left.vhost(), null, null);
      owed.put(
          left.id(),
          new Decision(left.commit(), () -> new Link(broker, own), new CompletableFuture<>()));
    }
  }

  @Override
  public void prepare(BranchId id, Transaction work, Link link) {
    undecided.put(id, work);
    try {
      if (!link.home().isPlainAmqp()) {
        marker.set();
      }
      super.prepare(id, work, link);
    } catch (BrokerException e) {
      // The broker may have prepared it all the same, and no server commits after a failed prepare.
      resolve(id, false, link);
      throw e;
    }
  }

  @Override
  public boolean resolve(BranchId id, boolean commit, Link link) {
    Decision decision = owed.get(id);
    if (decision == null) {
      try {
        return resolveNow(id, commit, link);
      } catch (BrokerException e) {
        if (e.code() == ReplyCode.NOT_FOUND) {
          return false;
        }
        files.save(new DecisionFiles.Decision(id, commit, link.vhost()));
        decision =
            owed.computeIfAbsent(
                id, x -> new Decision(commit, link::another, new CompletableFuture<>()));
      } finally {
        undecided.remove(id);
      }
    }
    if (decision.commit()) {
      awaitDelivery(decision);
      owed.remove(id);
    }
    return true;
  }

  /** Includes the commits that the server still takes for open, so that it can close its log. */
  @Override
  public Set<BranchId> list(Link link) {
    if (link.home().isPlainAmqp()) {
      return Set.of();
    }
    Set<BranchId> all =
        new HashSet<>(link.isOpen() ? super.list(link) : afresh(link::another, super::list));
    owed.forEach(
        (id, decision) -> {
          if (decision.commit()) {
            all.add(id);
          }
        });
    marker.scanned();
    return all;
  }

  /** Hands the broker the decisions that it has missed. One that it no longer needs, it has had. */
  void deliverOwed() {
    for (Map.Entry<BranchId, Decision> entry : Map.copyOf(owed).entrySet()) {
      BranchId id = entry.getKey();
      Decision decision = entry.getValue();
      try {
        if (!decision.delivered().isDone()) {
          boolean unused =
              afresh(decision.dial(), link -> super.resolve(id, decision.commit(), link));
          files.delete(id);
          decision.delivered().complete(null);
        }
        if (!decision.commit()) {
          owed.remove(id);
        }
      } catch (BrokerException e) {
        if (e.code() == CONNECTION_FORCED) {
          return;
        }
      }
    }
  }

  void close() {
    if (undecided.isEmpty() && owed.isEmpty()) {
      marker.clear();
    }
    BrokerException stopped = CONNECTION_FORCED.because("the adapter has stopped");
    owed.values().forEach(decision -> decision.delivered().completeExceptionally(stopped));
  }

  private boolean resolveNow(BranchId id, boolean commit, Link link) {
    Transaction own = undecided.get(id);
    if (own == null) {
      return !link.home().isPlainAmqp() && super.resolve(id, commit, link);
    }
    try {
      BrokerException.await(commit ? own.commit() : own.rollback());
    } catch (BrokerException e) {
      if (!link.home().isPlainAmqp()) {
        throw e;
      } else if (commit) {
        LOG.log(
            Level.WARNING,
            "A transaction has committed without its part in the broker, which has no XA. What it"
                + " received may come again: "
                + e.reason());
      }
    }
    return true;
  }

  private static void awaitDelivery(Decision decision) {
    try {
      decision.delivered().get(COMMIT_WAIT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw CONNECTION_FORCED.because("the branch stays prepared until the broker is back");
    }
  }

  private static <T> T afresh(Failures.Call<Link> dial, Function<Link, T> work) {
    try (Link fresh = dial.call()) {
      return work.apply(fresh);
    } catch (JMSException e) {
      throw BrokerException.from(e.getLinkedException());
    }
  }
}
