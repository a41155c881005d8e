package io.leveret.broker.cluster;

import static io.leveret.broker.session.ReplyCode.NOT_FOUND;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.lang.System.Logger.Level.DEBUG;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.cluster.net.Network;
import io.leveret.broker.cluster.net.Peers;
import io.leveret.broker.cluster.net.Refusal;
import io.leveret.broker.cluster.raft.Member;
import io.leveret.broker.cluster.raft.RaftLog;
import io.leveret.broker.cluster.relay.uplink.Doorway;
import io.leveret.broker.cluster.relay.uplink.Follower;
import io.leveret.broker.cluster.relay.uplink.Uplink;
import io.leveret.broker.cluster.replica.Backfill;
import io.leveret.broker.cluster.replica.Donor;
import io.leveret.broker.cluster.replica.Replica;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.store.JournalOptions;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.LocalDisk;
import io.leveret.broker.util.SystemTimers;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** This node's part in a cluster, as the broker sees it. Thread-safe. */
@SuppressWarnings("FutureReturnValueIgnored") // The ticks end with their loop.
public final class Cluster implements ClusterNode, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Cluster.class.getName());
  private static final long TICK_MS = 250;
  private static final long VERDICT_MS = 3_000;
  private static final long STOP_STEP_MS = 3_000;
  private static final long MAX_CACHE_BYTES = 16 << 20;

  private final ClusterOptions options;
  private final Network network;
  private final Peers peers;
  private final Uplink uplink;
  private final Follower follower;
  private final Replica replica;
  private final Node node;

  /**
   * Opens the folder and the nodes' port. It does not wait for a majority.
   *
   * @param disk the data folder, which it does not close
   * @param parts takes what must be closed after it, or if this fails
   * @throws StartupException if this node cannot be in the cluster
   */
  @SuppressWarnings("NullAway") // Nothing calls back before the first tick.
  public Cluster(
      ClusterOptions options,
      Disk disk,
      JournalOptions journal,
      Office.Opener opener,
      Consumer<AutoCloseable> parts)
      throws IOException {
    this.options = options;
    Path raftFolder = options.dataDir().resolve(ClusterOptions.RAFT_FOLDER);
    Disk raftDisk = LocalDisk.open(raftFolder);
    parts.accept(raftDisk);
    RaftLog log = new RaftLog(raftDisk, Math.min(MAX_CACHE_BYTES, options.memoryBytes() / 8));
    parts.accept(log);
    SystemTimers workers = new SystemTimers();
    parts.accept(workers);
    Member self = self(log);
    long run = new SecureRandom().nextLong();
    this.network =
        new Network(options.secret(), options.tls(), () -> identity(self, run, log), workers);
    parts.accept(network);
    this.peers = new Peers(network);
    this.replica =
        new Replica(disk, journal, log, new Backfill(peers::ask, this::holders), this::fail);
    Donor donor = new Donor(options.dataDir(), replica, log, workers);
    parts.accept(
        () -> {
          network.close();
          replica.close();
          donor.close();
        });
    this.uplink =
        new Uplink(
            options.name(), network.relayLoop(), options.memoryBytes(), options.maxMessageBytes());
    this.follower = new Follower(uplink, network);
    this.node =
        new Node(new Node.Parts(options, log, replica, peers, follower, workers, opener), self);
    parts.accept(this);
    donor.serveOn(peers);
    node.gossip.start();
    listen();
    peers.loop().scheduleWithFixedDelay(node::tick, 0, TICK_MS, TimeUnit.MILLISECONDS);
    awaitVerdict();
  }

  private Member self(RaftLog log) throws IOException {
    Member self =
        log.self()
            .orElseGet(
                () -> new Member(options.name(), new SecureRandom().nextLong(), options.address()));
    if (!self.name().equals(options.name())) {
      throw new StartupException(
          "The data folder %s is that of node '%s', but %s is '%s'."
              .formatted(options.dataDir(), self.name(), Setting.NODE_NAME, options.name()));
    }
    return self;
  }

  private Identity identity(Member self, long run, RaftLog log) {
    RaftLog.Origin origin = log.origin();
    return new Identity(
        self.name(),
        options.address(),
        self.folder(),
        run,
        origin == null ? Identity.NO_CLUSTER : origin.cluster(),
        replica.synced());
  }

  private void listen() {
    try {
      network.listen(new Reception(network, peers, node));
    } catch (IOException e) {
      throw new StartupException(
          "Cannot listen for the other nodes at %s, which %s gives for '%s': %s."
              .formatted(options.address(), Setting.CLUSTER_NODES, options.name(), e.getMessage()));
    }
  }

  /** A node that all the others refuse is wrongly set up, and its operator should hear that now. */
  private void awaitVerdict() {
    List<String> others =
        options.nodes().keySet().stream().filter(name -> !name.equals(options.name())).toList();
    for (long waitedMs = 0;
        waitedMs < VERDICT_MS && !others.stream().allMatch(this::hasAnswered);
        waitedMs += 10) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
    peers.loop().submit(node::tick).awaitUninterruptibly();
    node.refusal()
        .ifPresent(
            reason -> {
              throw new StartupException(reason);
            });
    if (!others.isEmpty()
        && others.stream().allMatch(name -> peers.trouble(name) instanceof Refusal)) {
      throw new StartupException(
          "The other nodes refuse node '%s': %s."
              .formatted(
                  options.name(), requireNonNull(peers.trouble(others.get(0))).getMessage()));
    }
  }

  private boolean hasAnswered(String name) {
    return peers.trouble(name) != null
        || (node.gossip.reaches(name) && node.gossip.last(name).isPresent());
  }

  private List<String> holders(long index) {
    return node.gossip.working().stream()
        .filter(status -> status.applied() >= index)
        .sorted(Comparator.comparingLong(Status::applied).reversed())
        .map(Status::name)
        .toList();
  }

  private void fail(Throwable cause) {
    node.fail(cause);
  }

  /** Returns the way in for this node's clients. */
  public Doorway doorway() {
    return new Doorway(uplink);
  }

  @Override
  public String name() {
    return options.name();
  }

  /** Returns the lines to the other nodes, for questions about them. */
  public Peers peers() {
    return peers;
  }

  @Override
  public boolean isServing() {
    return uplink.isAttached();
  }

  @Override
  public Optional<String> leader() {
    return node.gossip.leader().map(Status::name);
  }

  /** Returns what runs on this node if it leads. */
  public Optional<Office> office() {
    return node.serving().map(Reign::office);
  }

  /** Tells whether this node has stopped keeping its copy of the data, until it is restarted. */
  public boolean hasDroppedOut() {
    return !node.status().trouble().isEmpty();
  }

  public boolean isShortOfSpace() {
    return replica.isShortOfSpace();
  }

  /** Returns the heap that messages take on their way to and from this node's clients. */
  public long relayedBytes() {
    return uplink.heldBytes();
  }

  /** Gives the definitions in this node's copy of the data, which may be out of date. */
  public CompletableFuture<NavigableMap<String, byte[]>> copiedDefinitions() {
    return node.joined().isPresent() ? replica.definitions() : completedFuture(new TreeMap<>());
  }

  @Override
  public List<MemberView> members() {
    return MemberView.list(options, node, peers);
  }

  @Override
  public CompletableFuture<?> remove(String name) {
    Status self = node.status();
    Member member =
        self.membership()
            .named(name)
            .orElseThrow(() -> NOT_FOUND.because("no node '" + name + "'"));
    List<Member> rest =
        self.membership().voters().stream().filter(voter -> !voter.equals(member)).toList();
    long running =
        Stream.concat(node.gossip.working().stream(), Stream.of(self))
            .filter(status -> rest.contains(status.member()))
            .count();
    if (self.servingTerm() == 0) {
      throw PRECONDITION_FAILED.because("node '" + self.name() + "' does not lead");
    } else if (running <= rest.size() / 2) {
      throw PRECONDITION_FAILED.because(
          "without node '%s', only %d of %d nodes would be running"
              .formatted(name, running, rest.size()));
    }
    return node.joined().orElseThrow().consensus().remove(member);
  }

  /** Tells this node's connections to end. Their owners close them. */
  public void endConnections() {
    uplink.endAll("broker forced connection closure with reason 'shutdown'");
  }

  /** Lets the leader hear the last of this node's clients, and hands over if this is the leader. */
  @Override
  public void close() {
    if (uplink.isAttached()) {
      await(uplink.closeAll());
    }
    follower.stop("the broker is stopping");
    node.joined()
        .ifPresent(
            now -> {
              await(
                  completedFuture(now)
                      .thenComposeAsync(
                          ready -> now.leadership().resign(node.status()), peers.loop()));
              await(completedFuture(now).thenComposeAsync(ready -> node.stop(), peers.loop()));
              now.leadership().close();
            });
  }

  private static void await(CompletableFuture<?> step) {
    try {
      step.get(STOP_STEP_MS, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      LOG.log(DEBUG, "The node stops without the others' help", e);
    }
  }
}
