package io.leveret.broker.cluster.relay.downlink;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole transaction, which its node has kept until now. So no leader holds an open one, and a
 * failover cannot lose half of it.
 */
final class Commit {
  private record Part(
      HostedSession in, List<RelayFields.Settle> settles, List<RelayFields.Publish> publishes) {}

  private final Request request;
  private final @Nullable BranchId branch;
  private final List<Part> parts = new ArrayList<>();
  private boolean lostSession;

  Commit(Request request, Map<Long, HostedSession> sessions) {
    Decoder in = request.in();
    this.request = request;
    this.branch = in.getBoolean() ? JmsFields.getBranch(in) : null;
    Interner interner = new Interner();
    while (in.hasMore()) {
      HostedSession session = sessions.get(in.getLong());
      List<RelayFields.Settle> settles = in.getList(RelayFields.Settle::read);
      List<RelayFields.Publish> publishes =
          in.getList(next -> RelayFields.Publish.read(next, interner));
      if (session == null) {
        lostSession = true;
      } else {
        parts.add(new Part(session, settles, publishes));
      }
    }
  }

  private static BrokerException rolledBack(String why) {
    return PRECONDITION_FAILED.because("the transaction is rolled back: " + why);
  }

  /** Commits it, or prepares it. */
  @SuppressWarnings("FutureReturnValueIgnored") // A rollback takes effect at once.
  void run() {
    // A connection that has been ended can begin nothing, and its owner gives its deliveries back.
    Guests.Guest guest =
        parts.stream()
            .map(part -> part.in.guest)
            .filter(one -> !one.connection().closed().isDone())
            .findFirst()
            .orElseThrow(() -> rolledBack("its connection was lost"));
    Transaction transaction = guest.connection().begin();
    try {
      // First, so that a refused publish still gives every delivery back.
      for (Part part : parts) {
        part.in.session.enlist(transaction);
        part.settles.forEach(part.in::settle);
      }
      if (lostSession) {
        throw rolledBack("one of its connections was lost");
      }
      publishAll();
    } catch (BrokerException refusal) {
      transaction.rollback();
      throw refusal;
    } finally {
      parts.forEach(part -> part.in.session.enlist(null));
    }
    Request.check(branch == null ? transaction.commit() : transaction.prepare(branch));
    if (branch != null && guest.trusted()) {
      request.link().all.branches.claim(branch, request.link().node.name());
    }
  }

  private void publishAll() {
    Outcomes returns = new Outcomes(request);
    int place = 0;
    for (Part part : parts) {
      try {
        part.in.checkIntact();
        for (RelayFields.Publish next : part.publishes) {
          if (next.ifUnroutable() == RelayFields.IfUnroutable.REFUSE) {
            Request.check(part.in.session.send(next.message(), true, next.notBeforeMs()));
          } else {
            returns.add(next, place, 0);
            part.in.session.publish(next.message(), next.isMandatory(), next.notBeforeMs());
            part.in.session.flush(returns);
          }
          place++;
        }
      } catch (BrokerException refusal) {
        throw part.in.isChannel() ? refusal : rolledBack(refusal.reason());
      }
    }
  }
}
