package io.leveret.broker.management.peers;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.Cluster;
import io.leveret.broker.cluster.net.Topic;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.util.OwnedThreads;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Questions to any node, this one included, and their answers. Both are handled on its own thread,
 * and not on the loop that consensus needs. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // What is scheduled ends with the thread.
public final class Switchboard implements AutoCloseable {
  /** The node does not lead, and has done nothing. */
  static final String NO_LEADER = "no_leader";

  /** The node may have done what it was asked. */
  static final String LOST = "node_lost";

  private static final long TICK_MS = 250;

  /** Answers one question without blocking. Its refusal is thrown at the node that asked. */
  public interface Service {
    CompletableFuture<Encoder> answer(String from, Decoder question);
  }

  final Cluster cluster;
  private final OwnedThreads threads = new OwnedThreads("leveret-switchboard");
  final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(threads);
  private final Map<Question, Service> services = new ConcurrentHashMap<>();

  public Switchboard(Cluster cluster) {
    this.cluster = cluster;
    cluster.peers().serve(Topic.MANAGEMENT, (from, in) -> answer(from.name(), in));
  }

  public void serve(Question question, Service service) {
    services.put(question, service);
  }

  /** Fails with an {@link HttpError}. */
  public CompletableFuture<Decoder> ask(String node, Question question, Consumer<Encoder> details) {
    Encoder out = new Encoder().putEnum(question);
    details.accept(out);
    CompletableFuture<Decoder> answer =
        node.equals(cluster.name())
            ? answer(node, new Decoder(out.view())).thenApply(given -> new Decoder(given.view()))
            : cluster.peers().ask(node, Topic.MANAGEMENT, out);
    return answer.handleAsync(
        (in, failure) -> {
          if (failure != null) {
            throw lost(node);
          } else if (!in.getBoolean()) {
            throw new HttpError(in.getInt(), in.getLongString(), in.getLongString());
          }
          return in;
        },
        thread);
  }

  private CompletableFuture<Encoder> answer(String from, Decoder in) {
    Service service = services.get(in.getEnum(Question.values()));
    return (service == null
            ? CompletableFuture.<Encoder>failedFuture(noLeader())
            : completedFuture(in).thenComposeAsync(asked -> service.answer(from, asked), thread))
        .handle(
            (answer, failure) -> {
              if (failure == null) {
                return new Encoder(1 + answer.size()).putBoolean(true).putRaw(answer.toBytes());
              }
              HttpError error = HttpError.from(failure);
              Encoder out = new Encoder().putBoolean(false).putInt(error.status());
              return out.putLongString(error.error()).putLongString(error.reason());
            });
  }

  /** Has a task run on its thread several times a second. */
  void eachTick(Runnable task) {
    thread.scheduleWithFixedDelay(task, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
  }

  static HttpError noLeader() {
    return new HttpError(
        503,
        NO_LEADER,
        "This node reaches no leader, so the request was not carried out. A cluster needs a majority of its nodes");
  }

  static HttpError lost(String node) {
    return new HttpError(
        503,
        LOST,
        "Node '%s' failed or gave up the lead before it answered. The request may have been carried out"
            .formatted(node));
  }

  static boolean is(String error, Throwable failure) {
    return (failure instanceof CompletionException ? failure.getCause() : failure)
            instanceof HttpError known
        && known.error().equals(error);
  }

  @Override
  public void close() {
    services.clear();
    thread.shutdownNow();
    threads.join();
  }
}
