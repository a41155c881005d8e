package io.leveret.broker.management.peers;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.management.http.Call;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request that the leader serves. One that changes something is never run twice. */
@SuppressWarnings("FutureReturnValueIgnored") // The leader gives up a visit that is not ended.
final class Forwarded implements Call {
  /** A visit to one leader. */
  private record Visit(String node, long id) {}

  private final Leader leader;
  private final Question opening;
  private final Consumer<Encoder> head;
  private final boolean repeatable;
  private volatile @Nullable Visit unused;
  private volatile boolean abandoned;

  Forwarded(Leader leader, Question opening, Consumer<Encoder> head, boolean repeatable) {
    this.leader = leader;
    this.opening = opening;
    this.head = head;
    this.repeatable = repeatable;
  }

  @Override
  public CompletableFuture<Integer> admit() {
    return leader.attempt(true, this::open);
  }

  private CompletableFuture<Integer> open(String node) {
    Visit visit = new Visit(node, ThreadLocalRandom.current().nextLong());
    unused = visit;
    return abandoned
        ? failedFuture(new HttpError(503, "unavailable", "The client has gone"))
        : ask(visit, opening, head)
            .whenComplete((admitted, failure) -> unused = failure == null ? visit : null)
            .thenApply(Decoder::getInt);
  }

  @Override
  public CompletableFuture<Response> run(byte[] body) {
    return leader.attempt(
        repeatable,
        node -> {
          Visit admitted = unused;
          return (admitted != null && admitted.node.equals(node) ? completedFuture(0) : open(node))
              .thenCompose(opened -> runOnce(requireNonNull(unused), body));
        });
  }

  private CompletableFuture<Response> runOnce(Visit visit, byte[] body) {
    unused = null;
    return send(visit, body, 0)
        .thenCompose(in -> receive(visit, in))
        .whenComplete(
            (response, failure) -> {
              if (failure != null) {
                end(visit, false);
              }
            });
  }

  private CompletableFuture<Decoder> send(Visit visit, byte[] body, int from) {
    boolean last = Fields.isLastPiece(body, from);
    CompletableFuture<Decoder> taken =
        ask(visit, Question.SEND, out -> Fields.putPiece(out, body, from).putBoolean(last));
    return last ? taken : taken.thenCompose(in -> send(visit, body, from + Fields.PIECE_BYTES));
  }

  private CompletableFuture<Response> receive(Visit visit, Decoder in) {
    int status = in.getInt();
    Map<String, String> headers = new HashMap<>();
    Fields.getPairs(in, headers::put);
    Response.Receipt receipt = in.getBoolean() ? sent -> end(visit, sent) : null;
    return fill(visit, new ByteArrayOutputStream(), in.getInt(), in)
        .thenApply(body -> new Response(status, headers, body, receipt));
  }

  private CompletableFuture<byte[]> fill(
      Visit visit, ByteArrayOutputStream body, int length, Decoder in) {
    byte[] piece = in.getLongBytes();
    body.writeBytes(piece);
    if (body.size() > length || (piece.length == 0 && body.size() < length)) {
      throw Switchboard.lost(visit.node);
    }
    return body.size() == length
        ? completedFuture(body.toByteArray())
        : ask(visit, Question.FETCH, out -> out.putInt(body.size()))
            .thenCompose(next -> fill(visit, body, length, next));
  }

  @Override
  public void abandon() {
    abandoned = true;
    Visit visit = unused;
    if (visit != null) {
      end(visit, false);
    }
  }

  private CompletableFuture<Void> end(Visit visit, boolean sent) {
    return ask(visit, Question.END, out -> out.putBoolean(sent)).thenRun(() -> {});
  }

  private CompletableFuture<Decoder> ask(Visit visit, Question question, Consumer<Encoder> more) {
    return leader.switchboard.ask(visit.node, question, out -> more.accept(out.putLong(visit.id)));
  }
}
