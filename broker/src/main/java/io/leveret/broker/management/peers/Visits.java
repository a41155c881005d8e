package io.leveret.broker.management.peers;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.access.Account;
import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.management.http.Call;
import io.leveret.broker.management.http.Head;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The leader's side: the requests that nodes have passed on, from their head to their end. */
@SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for a visit that is given up.
public final class Visits {
  private static final long MAX_SILENCE_MS = 5_000;

  /** Longer than a client may take to send a body or to read an answer. */
  private static final long MAX_IDLE_NS = TimeUnit.SECONDS.toNanos(90);

  /** What one leadership serves. */
  public interface Host {
    CompletableFuture<Account> identify(Head head);

    Call begin(Head head);

    /** Takes a starting node's definitions file, for which the cluster's secret is the login. */
    Call beginImport();
  }

  private static final class Visit {
    final String node;
    final @Nullable Identity caller;
    final Host host;
    final Call call;
    int maxBodyBytes = -1; // Until it is admitted, not even an empty body is taken.
    long heardNs = System.nanoTime();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<Response> response = new CompletableFuture<>();

    Visit(String node, @Nullable Identity caller, Host host, Call call) {
      this.node = node;
      this.caller = caller;
      this.host = host;
      this.call = call;
    }
  }

  private final Switchboard switchboard;
  private final Supplier<Optional<Host>> host;
  private final Map<Long, Visit> visits = new HashMap<>();

  private Visits(Switchboard switchboard, Supplier<Optional<Host>> host) {
    this.switchboard = switchboard;
    this.host = host;
  }

  /** Has a node take requests whenever it has a host, which is while it leads. */
  public static void serve(Switchboard switchboard, Supplier<Optional<Host>> host) {
    Visits all = new Visits(switchboard, host);
    switchboard.serve(
        Question.IDENTIFY,
        (from, in) ->
            all.open(from, in.getLong(), at -> new Login(at.identify(Fields.getHead(in, from)))));
    switchboard.serve(
        Question.OPEN,
        (from, in) -> all.open(from, in.getLong(), at -> at.begin(Fields.getHead(in, from))));
    switchboard.serve(
        Question.OPEN_IMPORT, (from, in) -> all.open(from, in.getLong(), Host::beginImport));
    switchboard.serve(Question.SEND, (from, in) -> all.send(in.getLong(), in));
    switchboard.serve(Question.FETCH, (from, in) -> all.fetch(in.getLong(), in.getInt()));
    switchboard.serve(Question.END, (from, in) -> all.end(in.getLong(), in.getBoolean()));
    switchboard.eachTick(all::sweep);
  }

  /** A request whose answer is its caller's account. */
  private record Login(CompletableFuture<Account> account) implements Call {
    @Override
    public CompletableFuture<Integer> admit() {
      return account.thenApply(known -> 0);
    }

    @Override
    public CompletableFuture<Response> run(byte[] body) {
      return account.thenApply(
          known -> new Response(200, Map.of(), Fields.putAccount(new Encoder(), known).toBytes()));
    }

    @Override
    public void abandon() {
      account.cancel(false);
    }
  }

  private CompletableFuture<Encoder> open(String node, long id, Function<Host, Call> begin) {
    Host leading = host.get().orElseThrow(Switchboard::noLeader);
    Visit visit = new Visit(node, caller(node), leading, begin.apply(leading));
    visits.put(id, visit);
    return visit
        .call
        .admit()
        .handleAsync(
            (maxBodyBytes, refusal) -> {
              if (refusal != null) {
                visits.remove(id);
                throw isCurrent(visit) ? HttpError.from(refusal) : Switchboard.noLeader();
              }
              visit.maxBodyBytes = maxBodyBytes;
              return new Encoder().putInt(maxBodyBytes);
            },
            switchboard.thread);
  }

  private CompletableFuture<Encoder> send(long id, Decoder in) {
    Visit visit = visits.get(id);
    if (visit == null || !isCurrent(visit)) {
      visits.remove(id);
      throw Switchboard.noLeader();
    }
    visit.heardNs = System.nanoTime();
    visit.body.writeBytes(in.getLongBytes());
    HttpError.checkSize(visit.body.size(), visit.maxBodyBytes);
    if (!in.getBoolean()) {
      return completedFuture(new Encoder(0));
    }
    visit.response =
        visit
            .call
            .run(visit.body.toByteArray())
            .exceptionally(
                failure -> {
                  // An engine that is closing refuses for reasons that are not the caller's.
                  if (!isCurrent(visit)) {
                    throw lost();
                  }
                  return HttpError.from(failure).response();
                });
    visit.body = new ByteArrayOutputStream(0);
    return visit.response.thenApplyAsync(
        response -> {
          visit.heardNs = System.nanoTime();
          Encoder out = new Encoder().putInt(response.status());
          Fields.putPairs(out, response.headers().entrySet());
          out.putBoolean(response.receipt() != null).putInt(response.body().length);
          return piece(id, response, 0, out);
        },
        switchboard.thread);
  }

  private CompletableFuture<Encoder> fetch(long id, int from) {
    Visit visit = visits.get(id);
    Response response = visit == null ? null : visit.response.getNow(null);
    return response == null || from < 0 || from > response.body().length
        ? failedFuture(lost())
        : completedFuture(piece(id, response, from, new Encoder()));
  }

  private Encoder piece(long id, Response response, int from, Encoder out) {
    if (Fields.isLastPiece(response.body(), from) && response.receipt() == null) {
      visits.remove(id);
    }
    return Fields.putPiece(out, response.body(), from);
  }

  private CompletableFuture<Encoder> end(long id, boolean sent) {
    Visit visit = visits.remove(id);
    if (visit == null) {
      return failedFuture(lost());
    }
    visit.call.abandon();
    if (sent && !visit.response.isDone()) {
      return failedFuture(lost());
    }
    CompletableFuture<Void> settled =
        visit.response.thenCompose(
            response ->
                response.receipt() == null ? completedFuture(null) : response.receipt().sent(sent));
    return sent ? settled.thenApply(done -> new Encoder(0)) : completedFuture(new Encoder(0));
  }

  /** A node that has gone will not end its visits, and they may hold messages. */
  private void sweep() {
    Map.copyOf(visits)
        .forEach(
            (id, visit) -> {
              if (!Objects.equals(visit.caller, caller(visit.node))
                  || System.nanoTime() - visit.heardNs > MAX_IDLE_NS
                  || visit.response.isCompletedExceptionally()) {
                end(id, false);
              }
            });
  }

  /** Gives null for this node itself, and for one that has gone. */
  private @Nullable Identity caller(String node) {
    return switchboard.cluster.peers().caller(node, MAX_SILENCE_MS);
  }

  private boolean isCurrent(Visit visit) {
    return host.get().filter(visit.host::equals).isPresent();
  }

  private HttpError lost() {
    return Switchboard.lost(switchboard.cluster.name());
  }
}
