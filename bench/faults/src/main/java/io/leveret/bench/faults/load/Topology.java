package io.leveret.bench.faults.load;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The queues. After a crash a duplicate could pass for a redelivery, so most have no consumer until
 * the audit, which must find each message there once.
 */
public final class Topology {
  static final String QUORUM = "quorum";
  static final String CLASSIC = "classic";
  static final String STREAM = "stream";

  /** It has one consumer, who must get the first deliveries in order. */
  static final String SOLE = "sole";

  /** Far larger than the memory budget, and read slowly. */
  static final String DEEP = "deep";

  /** Transactions move its messages on. */
  static final String INBOX = "inbox";

  static final String LEDGER = "ledger";
  static final String CLASSIC_LEDGER = "classic-ledger";
  static final String DEAD = "dead";
  static final String DELAYED = "delayed";
  private static final String EXPIRING = "expiring";

  public static final Set<String> UNORDERED = Set.of(DELAYED);
  static final List<String> QUEUES =
      List.of(QUORUM, CLASSIC, STREAM, SOLE, DEEP, INBOX, LEDGER, CLASSIC_LEDGER, DEAD, DELAYED);
  static final List<Route> ROUTES =
      List.of(
          new Route("amq.fanout", "", Map.of(), List.of(QUORUM, LEDGER)),
          Route.to(SOLE),
          Route.to(CLASSIC),
          Route.to(CLASSIC_LEDGER),
          Route.to(STREAM),
          Route.to(DEEP),
          Route.to(INBOX),
          new Route("", EXPIRING, Map.of(), List.of(DEAD)),
          new Route(DELAYED, "", Map.of("x-delay", 700), List.of(DELAYED)));

  private Topology() {}

  /** Deletes what an earlier round left, and declares it anew. */
  static void renew(Channel channel) throws IOException {
    channel.exchangeDelete(DELAYED);
    channel.queueDelete(EXPIRING);
    for (String queue : QUEUES) {
      channel.queueDelete(queue);
      channel.queueDeclare(queue, true, false, false, arguments(queue));
    }
    channel.queueDeclare(
        EXPIRING,
        true,
        false,
        false,
        Map.of(
            "x-message-ttl", 300, "x-dead-letter-exchange", "", "x-dead-letter-routing-key", DEAD));
    channel.exchangeDeclare(
        DELAYED, "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    channel.queueBind(DELAYED, DELAYED, "");
    channel.queueBind(QUORUM, "amq.fanout", "");
    channel.queueBind(LEDGER, "amq.fanout", "");
  }

  private static Map<String, Object> arguments(String queue) {
    return switch (queue) {
      case STREAM -> Map.of("x-queue-type", "stream", "x-stream-max-segment-size-bytes", 1 << 20);
      case CLASSIC, CLASSIC_LEDGER -> Map.of("x-queue-type", "classic");
      default -> Map.of("x-queue-type", "quorum", "x-delivery-limit", -1);
    };
  }
}
