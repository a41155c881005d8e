package io.leveret.broker.cluster.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a line to each other node, for this node's messages and questions, and answers theirs.
 * Services and answers run on the peers' loop, and must not block. Thread-safe, unless a method
 * says that it is for the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callback handles both outcomes.
public final class Peers {
  private static final long UNANSWERED = 0;
  private static final long MAX_SILENCE_MS = 10_000;

  /** Answers one topic. A failure's message goes to the node that asked. */
  public interface Service {
    CompletableFuture<Encoder> answer(Identity from, Decoder question);
  }

  private final Network network;
  private final Map<String, PeerLine> dialled = new ConcurrentHashMap<>();
  private final Map<String, Line> callers = new ConcurrentHashMap<>();
  private final Map<Topic, Service> services = new ConcurrentHashMap<>();
  private final Map<Topic, Consumer<Decoder>> listeners = new ConcurrentHashMap<>();

  public Peers(Network network) {
    this.network = network;
  }

  public EventLoop loop() {
    return network.peerLoop();
  }

  public void serve(Topic topic, Service service) {
    services.put(topic, service);
  }

  /** Sets who gets what others {@link #tell} about a topic. */
  public void hear(Topic topic, Consumer<Decoder> listener) {
    listeners.put(topic, listener);
  }

  /**
   * Keeps lines to these nodes and to those that call, and to no others. For the loop, several
   * times a second.
   */
  public void keep(Map<String, String> addresses) {
    Map<String, String> all = new HashMap<>(addresses);
    for (Line caller : callers.values()) {
      all.put(caller.peer().name(), caller.peer().address());
      if (caller.silentMs() > MAX_SILENCE_MS) {
        caller.close();
      }
    }
    all.remove(network.self().name());
    for (String name : Set.copyOf(dialled.keySet())) {
      if (!all.containsKey(name)) {
        requireNonNull(dialled.remove(name)).forget();
      }
    }
    all.forEach(
        (name, address) ->
            dialled.computeIfAbsent(name, first -> new PeerLine(name, network)).keepAt(address));
  }

  /** Returns the names of the nodes that it keeps lines to, open or not. */
  public Set<String> names() {
    return Set.copyOf(dialled.keySet());
  }

  /** Returns who is at the end of the line to a node, or null if that is not open. */
  public @Nullable Identity reached(String name) {
    Line line = lineTo(name);
    return line == null ? null : line.peer();
  }

  /** Returns why a node could not be reached when it was last called, or null. */
  public @Nullable IOException trouble(String name) {
    PeerLine peer = dialled.get(name);
    return peer == null ? null : peer.trouble;
  }

  /** Returns who has called under a name and been heard within so many ms, or null. */
  public @Nullable Identity caller(String name, long withinMs) {
    Line line = callers.get(name);
    return line != null && line.silentMs() < withinMs ? line.peer() : null;
  }

  /** Sends a message that may be lost, and is if the node does not keep up. For the loop. */
  public void tell(String name, Topic topic, List<ByteBuffer> message) {
    Line line = lineTo(name);
    if (line != null && line.isWritable()) {
      List<ByteBuffer> parts = new ArrayList<>(1 + message.size());
      parts.add(new Encoder(1 + Long.BYTES).putEnum(topic).putLong(UNANSWERED).view());
      parts.addAll(message);
      line.send(parts);
    }
  }

  /**
   * Fails with an {@code IOException} if the node fails, or goes out of reach before it answers.
   */
  public CompletableFuture<Decoder> ask(String name, Topic topic, Encoder question) {
    CompletableFuture<Decoder> answer = new CompletableFuture<>();
    PeerLine peer = dialled.get(name);
    if (peer == null || loop().isShuttingDown()) {
      answer.completeExceptionally(PeerLine.unreachable(name));
    } else {
      loop().execute(() -> peer.ask(topic, question, answer));
    }
    return answer;
  }

  /** Serves a node that has called. For the loop. */
  public void receive(Line line) {
    Line earlier = callers.put(line.peer().name(), line);
    if (earlier != null) {
      earlier.close();
    }
    line.listen(
        new Line.Listener() {
          @Override
          public void frame(Decoder in) {
            dispatch(line, in.getEnum(Topic.values()), in.getLong(), in);
          }

          @Override
          public void closed() {
            callers.remove(line.peer().name(), line);
          }
        });
  }

  private void dispatch(Line line, Topic topic, long id, Decoder in) {
    if (id == UNANSWERED) {
      listeners.getOrDefault(topic, unready -> {}).accept(in);
      return;
    }
    Service service =
        services.getOrDefault(
            topic, (from, question) -> failedFuture(new IOException("it is not ready")));
    completedFuture(in)
        .thenCompose(question -> service.answer(line.peer(), question))
        .whenCompleteAsync(
            (answer, failure) -> {
              Encoder head = new Encoder().putLong(id).putBoolean(failure == null);
              Encoder body =
                  failure == null
                      ? answer
                      : new Encoder().putLongString(BrokerException.from(failure).reason());
              line.send(List.of(head.view(), body.view()));
            },
            loop());
  }

  private @Nullable Line lineTo(String name) {
    PeerLine peer = dialled.get(name);
    return peer == null ? null : peer.line;
  }
}
