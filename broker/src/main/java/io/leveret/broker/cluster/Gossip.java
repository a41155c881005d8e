package io.leveret.broker.cluster;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Topic;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Swaps statuses with the other nodes. Thread-safe, but only the peers' loop swaps. */
@SuppressWarnings("FutureReturnValueIgnored") // A node that does not answer shows by its silence.
final class Gossip {

  private static final long ALIVE_NS = TimeUnit.SECONDS.toNanos(1);

  private record Heard(Status status, long atNs) {}

  /** How far a data folder had got, and in which of its node's runs. */
  private record Mark(long run, long synced) {}

  private final Peers peers;
  private final Supplier<Status> own;
  private final Runnable leaderChanged;
  private final Map<String, Heard> heard = new ConcurrentHashMap<>();
  private final Map<Long, Mark> marksByFolder = new ConcurrentHashMap<>();

  Gossip(Peers peers, Supplier<Status> own, Runnable leaderChanged) {
    this.peers = peers;
    this.own = own;
    this.leaderChanged = leaderChanged;
  }

  void start() {
    peers.serve(
        Topic.STATUS,
        (from, theirs) -> {
          marksByFolder.put(from.folder(), new Mark(from.run(), note(theirs).synced()));
          return completedFuture(own.get().encode());
        });
  }

  void swap() {
    Encoder status = own.get().encode();
    Set<String> names = peers.names();
    heard.keySet().retainAll(names);
    names.forEach(name -> peers.ask(name, Topic.STATUS, status).thenAccept(this::note));
  }

  private Status note(Decoder in) {
    Status status = Status.read(in);
    Heard before = heard.put(status.name(), new Heard(status, System.nanoTime()));
    if (before == null || before.status.servingTerm() != status.servingTerm()) {
      leaderChanged.run();
    }
    return status;
  }

  /** Tells whether a node has started again with less than it had, as it does from a backup. */
  boolean hasLostData(Identity caller) {
    Mark mark = marksByFolder.get(caller.folder());
    return mark != null && mark.run != caller.run() && caller.synced() < mark.synced;
  }

  /** Returns the other nodes that have been heard just now. */
  List<Status> alive() {
    long nowNs = System.nanoTime();
    return heard.values().stream()
        .filter(last -> nowNs - last.atNs < ALIVE_NS && !hasHungUp(last.status.name()))
        .map(Heard::status)
        .toList();
  }

  /** Returns those of them that take part in this node's cluster. */
  List<Status> working() {
    Status self = own.get();
    return alive().stream().filter(status -> status.worksWith(self)).toList();
  }

  /** Returns the node whose engine runs, which may be this one. */
  Optional<Status> leader() {
    return Stream.concat(working().stream(), Stream.of(own.get()))
        .filter(status -> status.servingTerm() > 0)
        .max(Comparator.comparingInt(Status::servingTerm));
  }

  /** A node that has died closes both its lines long before it has been silent for a second. */
  private boolean hasHungUp(String name) {
    return !reaches(name) && peers.caller(name, Long.MAX_VALUE) == null;
  }

  /** Tells whether the line to a node is open, which it stays through a short pause. */
  boolean reaches(String name) {
    return peers.reached(name) != null;
  }

  Optional<Status> last(String name) {
    return Optional.ofNullable(heard.get(name)).map(Heard::status);
  }
}
