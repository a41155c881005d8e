package io.leveret.broker.management.http;

import java.util.concurrent.CompletableFuture;

/** One request on its way to an answer. No method blocks, and a refusal fails the future. */
public interface Call {
  /** Checks the route and the login, and gives the most bytes that the body may have. */
  CompletableFuture<Integer> admit();

  /** Carries out a request that has been admitted. */
  CompletableFuture<Response> run(byte[] body);

  /** Says that it will not be run, as the client has gone or has been refused. */
  void abandon();
}
