package io.leveret.broker.cluster.net;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import java.io.IOException;
import java.net.ConnectException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The line that this node keeps to another, and its questions there. For the peers' loop. */
final class PeerLine implements Network.Outcome, Line.Listener {
  private static final System.Logger LOG = System.getLogger(PeerLine.class.getName());

  /** Statuses go to and fro all the time, so a line this quiet is broken. */
  private static final long MAX_SILENCE_MS = 3_000;

  private final String name;
  private final Network network;
  private final Map<Long, CompletableFuture<Decoder>> questions = new HashMap<>();
  private String address = "";
  private long lastQuestion;
  private boolean dialling;
  private boolean forgotten;
  volatile @Nullable Line line;

  /** Why the last call failed, until one succeeds. */
  volatile @Nullable IOException trouble;

  PeerLine(String name, Network network) {
    this.name = name;
    this.network = network;
  }

  void keepAt(String latest) {
    address = latest;
    Line open = line;
    if (open == null && !dialling) {
      dialling = true;
      network.dial(name, address, Purpose.PEER, network.peerLoop(), this);
    } else if (open != null && open.silentMs() > MAX_SILENCE_MS) {
      open.close();
    }
  }

  void forget() {
    forgotten = true;
    Line open = line;
    if (open != null) {
      open.close();
    }
  }

  void ask(Topic topic, Encoder question, CompletableFuture<Decoder> answer) {
    Line open = line;
    if (open == null) {
      answer.completeExceptionally(unreachable(name));
      return;
    }
    questions.put(++lastQuestion, answer);
    open.send(List.of(new Encoder().putEnum(topic).putLong(lastQuestion).view(), question.view()));
  }

  static IOException unreachable(String name) {
    return new IOException("node '" + name + "' is out of reach");
  }

  @Override
  public Line.Listener opened(Line opened) {
    dialling = false;
    if (forgotten) {
      opened.close();
    } else {
      line = opened;
      trouble = null;
    }
    return this;
  }

  @Override
  public void failed(IOException cause) {
    dialling = false;
    IOException before = trouble;
    trouble = cause;
    if (network.isClosing()) {
      return;
    } else if (before == null || !String.valueOf(before.getMessage()).equals(cause.getMessage())) {
      String what =
          cause instanceof Refusal ? "' at %s refuses this one: " : "' at %s is out of reach: ";
      LOG.log(
          cause instanceof ConnectException ? INFO : WARNING,
          "Node '" + name + what.formatted(address) + cause.getMessage());
    }
  }

  @Override
  public void frame(Decoder in) {
    CompletableFuture<Decoder> answer = requireNonNull(questions.remove(in.getLong()));
    if (in.getBoolean()) {
      answer.complete(in);
    } else {
      answer.completeExceptionally(new IOException("node '" + name + "': " + in.getLongString()));
    }
  }

  @Override
  public void closed() {
    Line open = line;
    if (open != null && !open.isOpen()) {
      line = null;
      List<CompletableFuture<Decoder>> unanswered = List.copyOf(questions.values());
      questions.clear();
      unanswered.forEach(answer -> answer.completeExceptionally(unreachable(name)));
    }
  }
}
