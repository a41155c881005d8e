package io.leveret.broker.management.api;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.NodeFacts;
import io.leveret.broker.management.peers.Question;
import io.leveret.broker.management.peers.Switchboard;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Mdb;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What only each node knows of itself: its figures, ports, MDBs and bridges. Thread-safe. */
public final class Nodes {
  private static final long WAIT_NS = TimeUnit.SECONDS.toNanos(2);

  final NodeFacts self;
  private final @Nullable Switchboard switchboard;

  /** Takes no switchboard for a single node. */
  public Nodes(NodeFacts self, @Nullable Switchboard switchboard) {
    this.self = self;
    this.switchboard = switchboard;
    if (switchboard != null) {
      switchboard.serve(
          Question.REPORT,
          (from, in) ->
              completedFuture(
                  new Encoder()
                      .putLongBytes(
                          Json.write(JsonObject.of("rows", own(in.getEnum(Part.values())))))));
      switchboard.serve(
          Question.PAUSE,
          (from, in) ->
              completedFuture(
                  new Encoder()
                      .putBoolean(pause(in.getLongString(), in.getLongString(), in.getBoolean()))));
    }
  }

  /** The order is part of the cluster protocol. */
  enum Part {
    FIGURES,
    LISTENERS,
    MDBS,
    BRIDGES
  }

  /** Returns the rows of all the nodes that run and answer in time. */
  Stream<JsonObject> gather(Part part) {
    long endNs = System.nanoTime() + WAIT_NS;
    List<JsonObject> rows = new ArrayList<>();
    List<CompletableFuture<Decoder>> reports =
        askOthers(node -> true, Question.REPORT, out -> out.putEnum(part));
    rows.addAll(own(part));
    reports.forEach(report -> rows.addAll(read(report, endNs)));
    return rows.stream().sorted(Comparator.comparing(row -> row.text("node", "")));
  }

  private static List<JsonObject> read(CompletableFuture<Decoder> report, long endNs) {
    try {
      Decoder in = report.get(endNs - System.nanoTime(), TimeUnit.NANOSECONDS);
      return Json.parseObject(in.getLongBytes(), Integer.MAX_VALUE).objects("rows");
    } catch (ExecutionException | TimeoutException e) {
      return List.of(); // One node's failure must not hide the others.
    } catch (InterruptedException e) {
      throw Context.stopping();
    }
  }

  /** Pauses or resumes an MDB on those of the running nodes, and tells whether any has it. */
  boolean setPaused(Predicate<String> nodes, String vhost, String name, boolean paused) {
    List<CompletableFuture<Decoder>> answers =
        askOthers(
            nodes,
            Question.PAUSE,
            out -> out.putLongString(vhost).putLongString(name).putBoolean(paused));
    boolean found = nodes.test(self.name()) && pause(vhost, name, paused);
    for (CompletableFuture<Decoder> answer : answers) {
      found |= Context.await(answer).getBoolean();
    }
    return found;
  }

  private List<CompletableFuture<Decoder>> askOthers(
      Predicate<String> nodes, Question question, Consumer<Encoder> details) {
    return self.members().stream()
        .filter(MemberView::running)
        .map(MemberView::name)
        .filter(nodes.and(name -> !name.equals(self.name())))
        .map(name -> requireNonNull(switchboard).ask(name, question, details))
        .toList();
  }

  private boolean pause(String vhost, String name, boolean paused) {
    List<Mdb> named =
        self.mdbs.stream()
            .filter(mdb -> mdb.status().vhost().equals(vhost) && mdb.status().name().equals(name))
            .toList();
    named.forEach(mdb -> mdb.setPaused(paused));
    return !named.isEmpty();
  }

  private List<JsonObject> own(Part part) {
    Stream<JsonObject> rows =
        switch (part) {
          case FIGURES -> Stream.of(NodesApi.figures(self));
          case LISTENERS -> new TreeMap<>(self.listeners).entrySet().stream().map(Nodes::listener);
          case MDBS -> self.mdbs.stream().map(Mdb::status).map(ServerApi::json);
          case BRIDGES -> self.bridges.stream().map(BridgesApi::json);
        };
    return rows.map(row -> part == Part.FIGURES ? row : row.put("node", self.name())).toList();
  }

  private static JsonObject listener(Map.Entry<String, InetSocketAddress> at) {
    return JsonObject.of("protocol", at.getKey())
        .put("ip_address", at.getValue().getAddress().getHostAddress())
        .put("port", at.getValue().getPort())
        .put("tls", at.getKey().endsWith("ssl") || at.getKey().equals("https"));
  }
}
