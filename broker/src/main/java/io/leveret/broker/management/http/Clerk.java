package io.leveret.broker.management.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.access.Account;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Serves requests on this node.
 *
 * @param doorman gives a request's account, or fails; its future is cancelled if the client goes
 * @param workers run the handlers that need a login
 */
public record Clerk(
    Router router, Function<Head, CompletableFuture<Account>> doorman, Executor workers) {

  public boolean serves(Head head) {
    return router.has(head.method(), new QueryStringDecoder(head.uri()).rawPath());
  }

  /** Throws if there is no such route, or the body is too large for it. */
  public Call begin(Head head) {
    QueryStringDecoder uri = new QueryStringDecoder(head.uri());
    Router.Match match = router.find(head.method(), uri.rawPath());
    HttpError.checkSize(
        Long.parseLong(head.headers().get("content-length", "0")), match.route().maxBodyBytes());
    return new Routed(
        match.route(),
        new Request(head, match.names(), uri.parameters()),
        match.route().role() == Role.ANYONE ? null : doorman.apply(head),
        workers);
  }

  private record Routed(
      Router.Route route,
      Request request,
      @Nullable CompletableFuture<Account> login,
      Executor workers)
      implements Call {

    @Override
    public CompletableFuture<Integer> admit() {
      return login == null
          ? completedFuture(route.maxBodyBytes())
          : login.thenApply(
              account -> {
                route.role().check(account);
                request.account = account;
                return route.maxBodyBytes();
              });
    }

    @Override
    public CompletableFuture<Response> run(byte[] body) {
      request.body = body;
      return completedFuture(request)
          .thenComposeAsync(this::handle, login == null ? Runnable::run : workers);
    }

    private CompletableFuture<Response> handle(Request whole) {
      Object answer = route.handler().handle(whole);
      return answer instanceof CompletableFuture<?> later
          ? later.thenApply(this::respond)
          : completedFuture(respond(answer));
    }

    private Response respond(Object answer) {
      Response response = answer instanceof Response given ? given : Response.json(200, answer);
      Response.Receipt receipt = response.receipt();
      return receipt == null
          ? response
          : response.withReceipt(
              sent -> completedFuture(sent).thenComposeAsync(receipt::sent, workers));
    }

    @Override
    public void abandon() {
      if (login != null) {
        login.cancel(false);
      }
    }
  }
}
