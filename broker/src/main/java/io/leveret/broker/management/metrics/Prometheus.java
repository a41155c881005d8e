package io.leveret.broker.management.metrics;

import io.leveret.broker.cluster.MemberView;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.stats.ConnectionView;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.QueueStats;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.engine.topology.VirtualHost;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One scrape, under RabbitMQ's metric names where it has them. For one thread. */
public final class Prometheus {
  public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private static final Labels PROTOCOL = Labels.of("protocol", "amqp091");

  private final Map<String, GaugeSnapshot.Builder> gauges = new HashMap<>();
  private final Map<String, CounterSnapshot.Builder> counters = new HashMap<>();

  private Prometheus() {}

  /**
   * Gives the sums over all queues, or with {@code perObject} each queue and exchange. In a cluster
   * only the leader gives those, so that a sum over the nodes counts each message once.
   */
  public static byte[] scrape(NodeFacts node, boolean perObject) {
    Prometheus scrape = new Prometheus();
    try {
      scrape.node(node);
      if (node.cluster != null) {
        scrape.cluster(node.name(), node.members());
      }
      node.engine()
          .ifPresent(
              engine -> {
                scrape.clients(engine);
                scrape.messages(engine, perObject);
              });
      MetricSnapshots.Builder all = MetricSnapshots.builder();
      scrape.gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
      scrape.counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      PrometheusTextFormatWriter.create().write(text, all.build());
      return text.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void node(NodeFacts node) {
    gauge(
        "rabbitmq_identity_info",
        "The node and its cluster",
        Labels.of("rabbitmq_node", node.name(), "rabbitmq_cluster", NodeFacts.CLUSTER),
        1);
    gauge(
        "rabbitmq_erlang_uptime_seconds", "Time since the broker started", node.uptimeMs() / 1000);
    gauge("rabbitmq_process_resident_memory_bytes", "Heap that messages take", node.memoryUsed());
    gauge(
        "rabbitmq_resident_memory_limit_bytes",
        "The memory budget for messages",
        node.limits.memoryBytes());
    gauge(
        "rabbitmq_disk_space_available_bytes",
        "Free space in the data folder",
        node.freeDiskBytes());
    gauge(
        "rabbitmq_disk_space_available_limit_bytes",
        "Free space below which publishers wait",
        node.limits.diskReserveBytes());
    gauge(
        "rabbitmq_alarms_memory_used_watermark",
        "1 during a memory alarm",
        node.hasMemoryAlarm() ? 1 : 0);
    gauge(
        "rabbitmq_alarms_free_disk_space_watermark",
        "1 during a disk alarm",
        node.hasDiskAlarm() ? 1 : 0);
    gauge(
        "leveret_store_stopped", "1 once the store has failed", node.storeFault() != null ? 1 : 0);
    gauge("leveret_mdbs", "Deployed MDBs", node.mdbs.size());
    gauge(
        "leveret_mdbs_paused",
        "MDBs that an operator has paused",
        node.mdbs.stream().filter(mdb -> mdb.status().paused()).count());
  }

  private void cluster(String name, List<MemberView> nodes) {
    MemberView self =
        nodes.stream().filter(node -> node.name().equals(name)).findAny().orElseThrow();
    gauge("leveret_cluster_is_leader", "1 while this node leads", self.leads() ? 1 : 0);
    gauge(
        "leveret_cluster_has_leader",
        "1 while this node knows of a leader",
        nodes.stream().anyMatch(MemberView::leads) ? 1 : 0);
    gauge(
        "leveret_cluster_lag_entries", "Committed entries that this node's data lacks", self.lag());
    gauge(
        "leveret_cluster_members", "Members", nodes.stream().filter(MemberView::isMember).count());
    gauge(
        "leveret_cluster_members_running",
        "Members that this node sees taking part, itself included",
        nodes.stream().filter(MemberView::takesPart).count());
  }

  private void clients(Engine engine) {
    gauge(
        "leveret_xa_prepared_branches",
        "XA branches that wait for their outcome",
        engine.preparedBranches().size());
    List<ConnectionView> connections = engine.connections();
    gauge("rabbitmq_connections", "Open connections", connections.size());
    gauge(
        "rabbitmq_channels",
        "Open channels",
        connections.stream().mapToLong(connection -> connection.sessions().size()).sum());
    gauge(
        "leveret_connections_blocked",
        "Connections that an alarm has stopped",
        connections.stream()
            .filter(connection -> connection.state() == ConnectionView.State.BLOCKED)
            .count());
    counter(
        "rabbitmq_connections_opened",
        "Connections opened",
        Labels.EMPTY,
        engine.connectionsOpened());
  }

  private void messages(Engine engine, boolean perObject) {
    Totals all = Totals.NONE;
    for (VirtualHost vhost : engine.vhosts().values()) {
      all = all.plus(Totals.of(engine, vhost));
      if (perObject) {
        objects(vhost);
      }
    }
    if (!perObject) {
      depth(Labels.EMPTY, all);
    }
    gauge("rabbitmq_queues", "Queues", all.queues());
    gauge("rabbitmq_consumers", "Consumers", all.consumers());
    Tally traffic = all.traffic();
    global("received", traffic.get(Count.PUBLISH));
    global("routed", traffic.get(Count.ROUTED));
    global("confirmed", traffic.get(Count.CONFIRM));
    global("unroutable_dropped", traffic.get(Count.DROP_UNROUTABLE));
    global("unroutable_returned", traffic.get(Count.RETURN_UNROUTABLE));
    global("delivered", traffic.get(Count.DELIVERIES));
    global("delivered_consume_manual_ack", traffic.get(Count.DELIVER));
    global("delivered_consume_auto_ack", traffic.get(Count.DELIVER_NO_ACK));
    global("delivered_get_manual_ack", traffic.get(Count.GET));
    global("delivered_get_auto_ack", traffic.get(Count.GET_NO_ACK));
    global("redelivered", traffic.get(Count.REDELIVER));
    global("acknowledged", traffic.get(Count.ACK));
  }

  private void objects(VirtualHost vhost) {
    vhost
        .queues()
        .forEach(
            queue -> {
              Labels labels = Labels.of("vhost", vhost.name(), "queue", queue.spec().name());
              QueueStats stats = queue.stats();
              depth(labels, Totals.NONE.plus(stats));
              counter(
                  "rabbitmq_queue_messages_published",
                  "Messages that entered the queue",
                  labels,
                  stats.tally().get(Count.PUBLISH));
              counter(
                  "rabbitmq_queue_messages_acked",
                  "Messages acknowledged",
                  labels,
                  stats.tally().get(Count.ACK));
              counter(
                  "rabbitmq_queue_messages_redelivered",
                  "Messages delivered again",
                  labels,
                  stats.tally().get(Count.REDELIVER));
              counter(
                  "leveret_queue_messages_dead_lettered",
                  "Messages that were rejected, expired or pushed out",
                  labels,
                  stats.tally().get(Count.DEAD_LETTER));
            });
    vhost
        .exchanges()
        .forEach(
            exchange -> {
              Labels labels = Labels.of("vhost", vhost.name(), "exchange", exchange.spec().name());
              Tally tally = exchange.tally();
              counter(
                  "rabbitmq_exchange_messages_published",
                  "Messages published to the exchange",
                  labels,
                  tally.get(Count.PUBLISH));
              counter(
                  "rabbitmq_exchange_messages_unroutable_dropped",
                  "Messages that reached no queue",
                  labels,
                  tally.get(Count.DROP_UNROUTABLE));
              counter(
                  "rabbitmq_exchange_messages_unroutable_returned",
                  "Mandatory messages that reached no queue",
                  labels,
                  tally.get(Count.RETURN_UNROUTABLE));
            });
  }

  private void depth(Labels labels, Totals totals) {
    gauge(
        "rabbitmq_queue_messages",
        "Ready and unacknowledged messages",
        labels,
        totals.ready() + totals.unacked());
    gauge("rabbitmq_queue_messages_ready", "Messages ready for consumers", labels, totals.ready());
    gauge(
        "rabbitmq_queue_messages_unacked",
        "Messages that consumers hold",
        labels,
        totals.unacked());
    gauge(
        "rabbitmq_queue_messages_ready_bytes",
        "Size of the ready messages' bodies",
        labels,
        totals.readyBytes());
    gauge("rabbitmq_queue_consumers", "Consumers on queues", labels, totals.consumers());
    gauge(
        "leveret_queue_messages_delayed",
        "Messages that are not due yet",
        labels,
        totals.delayed());
  }

  private void global(String event, long value) {
    counter(
        "rabbitmq_global_messages_" + event,
        "Messages since the start: " + event.replace('_', ' '),
        PROTOCOL,
        value);
  }

  private void gauge(String name, String help, long value) {
    gauge(name, help, Labels.EMPTY, value);
  }

  private void gauge(String name, String help, Labels labels, long value) {
    gauges
        .computeIfAbsent(name, first -> GaugeSnapshot.builder().name(name).help(help))
        .dataPoint(
            GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value((double) value)
                .build());
  }

  private void counter(String name, String help, Labels labels, long value) {
    counters
        .computeIfAbsent(name, first -> CounterSnapshot.builder().name(name).help(help))
        .dataPoint(
            CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value((double) value)
                .build());
  }
}
