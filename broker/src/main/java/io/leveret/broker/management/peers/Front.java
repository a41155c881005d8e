package io.leveret.broker.management.peers;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Logins;
import io.leveret.broker.access.Users;
import io.leveret.broker.admin.AccountRecords;
import io.leveret.broker.management.http.Call;
import io.leveret.broker.management.http.Clerk;
import io.leveret.broker.management.http.Doorman;
import io.leveret.broker.management.http.Head;
import io.leveret.broker.management.http.Passes;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.message.Decoder;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where a cluster's node sends its port's requests. It serves its own routes, and the leader all
 * others. The leader checks every login. Only while there is none does the node's own copy of the
 * accounts stand in, which may be out of date and so opens no route that changes anything.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The outcome itself goes to the caller.
public final class Front implements AutoCloseable {
  private static final long IMPORT_RETRY_MS = 250;

  private final Leader leader;
  private final Executor workers;
  private final Clerk own;
  private final Users copiedUsers = new Users();
  private final Logins copiedLogins = new Logins(copiedUsers);
  private @Nullable CompletableFuture<Doorman> standIn;

  public Front(Switchboard switchboard, Router ownRoutes, Executor workers) {
    this.leader = new Leader(switchboard);
    this.workers = workers;
    this.own = new Clerk(ownRoutes, this::identify, workers);
    switchboard.eachTick(() -> switchboard.cluster.leader().ifPresent(name -> dismissStandIn()));
  }

  public Call begin(Head head) {
    if (own.serves(head)) {
      return own.begin(head);
    }
    Call passed =
        new Forwarded(leader, Question.OPEN, out -> Fields.putHead(out, head), head.onlyReads());
    return head.method().equals("POST") && head.uri().equals(Doorman.PATH)
        ? new ConsoleLogin(head, passed)
        : passed;
  }

  private CompletableFuture<Account> identify(Head head) {
    Call asked = new Forwarded(leader, Question.IDENTIFY, out -> Fields.putHead(out, head), true);
    CompletableFuture<Account> account = new CompletableFuture<>();
    account.whenComplete((known, failure) -> asked.abandon());
    orStandIn(
            asked
                .run(new byte[0])
                .thenApply(answer -> Fields.getAccount(new Decoder(answer.body()))),
            doorman -> {
              CompletableFuture<Account> login = doorman.identify(head);
              account.whenComplete((known, failure) -> login.cancel(false));
              return login;
            })
        .whenComplete(
            (known, failure) -> {
              if (failure == null) {
                account.complete(known);
              } else {
                account.completeExceptionally(failure);
              }
            });
    return account;
  }

  private <T> CompletableFuture<T> orStandIn(
      CompletableFuture<T> byLeader, Function<Doorman, CompletableFuture<T>> otherwise) {
    return byLeader.exceptionallyCompose(
        failure ->
            Switchboard.is(Switchboard.NO_LEADER, failure)
                ? standIn().thenCompose(otherwise)
                : failedFuture(failure));
  }

  private synchronized CompletableFuture<Doorman> standIn() {
    if (standIn == null) {
      standIn =
          leader
              .switchboard
              .cluster
              .copiedDefinitions()
              .handleAsync(
                  (definitions, failure) -> {
                    copiedUsers.replace(
                        failure == null ? AccountRecords.restore(definitions) : Map.of());
                    if (copiedUsers.all().isEmpty()) {
                      throw Switchboard.noLeader();
                    }
                    return new Doorman(copiedLogins, Passes.inMemory(copiedUsers, definitions));
                  },
                  leader.switchboard.thread);
    }
    return standIn;
  }

  private synchronized void dismissStandIn() {
    standIn = null;
  }

  /** Loads this node's definitions file through the leader, however long it takes to have one. */
  public CompletableFuture<Response> load(byte[] definitions) {
    return new Forwarded(leader, Question.OPEN_IMPORT, out -> {}, true)
        .run(definitions)
        .handle((answer, failure) -> failure == null && answer.status() != 503 ? answer : null)
        .thenCompose(
            answer ->
                answer != null
                    ? completedFuture(answer)
                    : leader.later(IMPORT_RETRY_MS).thenCompose(due -> load(definitions)));
  }

  /** With no leader, the console gets a token that is good here until there is one again. */
  private final class ConsoleLogin implements Call {
    private final Head head;
    private volatile Call call;

    ConsoleLogin(Head head, Call passed) {
      this.head = head;
      this.call = passed;
    }

    @Override
    public CompletableFuture<Integer> admit() {
      return orStandIn(
          call.admit(),
          doorman -> {
            Router routes = new Router();
            doorman.addTo(routes);
            call = new Clerk(routes, doorman::identify, workers).begin(head);
            return call.admit();
          });
    }

    @Override
    public CompletableFuture<Response> run(byte[] body) {
      return call.run(body);
    }

    @Override
    public void abandon() {
      call.abandon();
    }
  }

  @Override
  public void close() {
    copiedLogins.close();
  }
}
