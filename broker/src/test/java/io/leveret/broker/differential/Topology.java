package io.leveret.broker.differential;

import static io.leveret.broker.testing.RawClient.TICKET;
import static io.leveret.broker.testing.RawClient.bits;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.FieldTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A run's queues and exchanges, and random operations on them. Most declarations repeat the first.
 */
final class Topology {
  private static final String QUORUM = "quorum";
  private static final List<String> SHARED_ARGUMENTS =
      List.of(
          "x-expires",
          "x-message-ttl",
          "x-max-length",
          "x-max-length-bytes",
          "x-overflow",
          "x-max-priority",
          "x-dead-letter-exchange",
          "x-dead-letter-routing-key",
          "x-single-active-consumer",
          "x-queue-type",
          "x-queue-mode",
          "x-queue-version",
          "x-queue-leader-locator",
          "x-quorum-initial-group-size",
          "x-max-in-memory-length",
          "x-max-age",
          "x-unknown");

  final List<String> queues;
  final List<String> exchanges;

  private final Dice dice;
  private final boolean quorum;

  /** Whether messages may expire at once. If not, queues may have length limits. */
  final boolean expires;

  /** The headers that give more routing keys. They rule out some kinds of dead-lettering. */
  final List<String> copyHeaders;

  private final Map<String, Object[]> usual = new HashMap<>();
  private final List<Object[]> bindings = new ArrayList<>();

  Topology(Dice dice, String prefix) {
    this.dice = dice;
    this.quorum = dice.percent(25);
    this.expires = !quorum && dice.percent(35);
    this.copyHeaders = List.of("CC", "BCC").subList(0, dice.pick(0, 0, quorum ? 2 : 0, 1, 2));
    this.queues = List.of(prefix + "q0", prefix + "q1", prefix + "q2");
    this.exchanges = List.of(prefix + "x0", prefix + "x1", prefix + "x2");
  }

  /** Tells whether the run's queues are quorum queues. */
  boolean isQuorum() {
    return quorum;
  }

  String queue() {
    return dice.percent(3) ? dice.pick("", "missing") : dice.among(queues);
  }

  /** Tells whether deliveries may be requeued. A quorum queue's dead letters must not have been. */
  boolean requeues() {
    return !quorum || copyHeaders.size() == 2;
  }

  /** Tells whether a queue drops its head when it is full, which a requeue can make it. */
  boolean dropsHead(String queue) {
    if (!usual.containsKey(queue)) {
      return queue.isEmpty();
    }
    FieldTable arguments = (FieldTable) usual.get(queue)[3];
    return !quorum
        && isLimited(arguments)
        && !String.valueOf(arguments.get("x-overflow")).startsWith("reject");
  }

  /**
   * Returns this queue, or another if a publish may cause a dead letter here at once. The message
   * and that dead letter could reach a third queue in either order.
   */
  String oneOfSeveral(String queue) {
    if (!usual.containsKey(queue)) {
      return queue.isEmpty() ? queues.get(2) : queue;
    }
    FieldTable arguments = (FieldTable) usual.get(queue)[3];
    return arguments.contains("x-dead-letter-exchange") && (expires || isLimited(arguments))
        ? queues.get(2)
        : queue;
  }

  private static boolean isLimited(FieldTable arguments) {
    return arguments.contains("x-max-length") || arguments.contains("x-max-length-bytes");
  }

  String exchange() {
    return dice.percent(3) ? dice.pick("", "missing") : dice.among(exchanges);
  }

  String key() {
    return dice.pick("a", "a", "b", "a.b", "a.b.c", "", "a..b");
  }

  Operation declareQueue(int channel, String name) {
    return Operation.of(
        channel, Method.QUEUE_DECLARE, usual.computeIfAbsent(name, this::queueFields));
  }

  Operation declareExchange(int channel, String name) {
    return Operation.of(
        channel, Method.EXCHANGE_DECLARE, usual.computeIfAbsent(name, this::exchangeFields));
  }

  Operation bind(int channel) {
    boolean toExchange = dice.percent(25);
    Map<String, Object> arguments = headers();
    if (dice.percent(50)) {
      arguments.put(
          "x-match",
          dice.percent(5)
              ? dice.pick("some", 1)
              : dice.pick("all", "any", "all-with-x", "any-with-x"));
    }
    String key =
        dice.percent(50) ? key() : dice.pick("#", "*", "a.*", "a.#", "#.b", "*.*.c", "#.#");
    Object[] fields = {
      TICKET,
      toExchange ? exchange() : oneOfSeveral(queue()),
      exchange(),
      key,
      bits(dice.percent(10)),
      FieldTable.of(arguments),
      toExchange
    };
    bindings.add(fields);
    return Operation.of(
        channel, toExchange ? Method.EXCHANGE_BIND : Method.QUEUE_BIND, Arrays.copyOf(fields, 6));
  }

  Map<String, Object> headers() {
    Map<String, Object> headers = new TreeMap<>();
    for (int i = dice.below(3); i > 0; i--) {
      headers.put(
          dice.pick("h", "k", "x-h"),
          dice.pick("v", "v", 1, 1L, 1.0, true, null, "v".getBytes(UTF_8)));
    }
    return headers;
  }

  Operation any(int channel) {
    return switch (dice.below(16)) {
      case 0, 1, 2 -> declareQueue(channel, dice.among(queues));
      case 3, 4 -> declareExchange(channel, dice.among(exchanges));
      case 5, 6 -> Operation.of(channel, Method.QUEUE_DECLARE, oddQueue());
      case 7 -> Operation.of(channel, Method.EXCHANGE_DECLARE, oddExchange());
      case 8 -> unbind(channel);
      case 9 -> Operation.of(channel, Method.QUEUE_PURGE, TICKET, queue(), bits(dice.percent(10)));
      case 10 ->
          Operation.of(
              channel,
              Method.QUEUE_DELETE,
              TICKET,
              queue(),
              bits(!quorum && dice.percent(50), !quorum && dice.percent(50), dice.percent(10)));
      case 11 ->
          Operation.of(
              channel,
              Method.EXCHANGE_DELETE,
              TICKET,
              dice.percent(10) ? "amq.direct" : exchange(),
              bits(dice.percent(60), dice.percent(10)));
      default -> bind(channel);
    };
  }

  private Operation unbind(int channel) {
    Object[] bound = dice.among(bindings);
    return bound[6].equals(true)
        ? Operation.of(channel, Method.EXCHANGE_UNBIND, Arrays.copyOf(bound, 6))
        : Operation.of(
            channel, Method.QUEUE_UNBIND, TICKET, bound[1], bound[2], bound[3], bound[5]);
  }

  private Object[] queueFields(String name) {
    Map<String, Object> arguments = new TreeMap<>();
    maybe(arguments, 15, "x-message-ttl", expires ? 0 : 600_000);
    maybe(arguments, 10, "x-expires", 600_000);
    maybe(arguments, quorum ? 0 : 15, "x-single-active-consumer", true);
    if (quorum) {
      arguments.put("x-queue-type", QUORUM);
    } else {
      maybe(arguments, expires ? 0 : 35, "x-max-priority", dice.pick(1, 3, 10));
      maybe(
          arguments,
          40,
          "x-overflow",
          dice.pick("drop-head", "reject-publish", "reject-publish-dlx"));
    }
    maybe(arguments, expires ? 0 : 40, "x-max-length", dice.below(4));
    maybe(arguments, expires ? 0 : 15, "x-max-length-bytes", dice.pick(0, 10, 20));
    // Dead letters from two queues would reach a third in no fixed order.
    if (name.equals(queues.get(0)) && copyHeaders.size() == 1) {
      arguments.put("x-dead-letter-exchange", dice.among(exchanges));
    } else if (name.equals(queues.get(0)) && copyHeaders.isEmpty()) {
      boolean direct = dice.percent(60);
      arguments.put("x-dead-letter-exchange", direct ? "" : dice.among(exchanges));
      maybe(
          arguments,
          direct ? 90 : 40,
          "x-dead-letter-routing-key",
          direct ? dice.pick(queues.get(1), dice.among(queues)) : key());
    } else if (name.equals(queues.get(1)) && copyHeaders.isEmpty() && dice.percent(40)) {
      arguments.putAll(
          Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", queues.get(0)));
    }
    byte flags =
        quorum
            ? bits(false, true)
            : bits(false, dice.percent(50), dice.percent(10), dice.percent(10), dice.percent(10));
    return new Object[] {TICKET, name, flags, FieldTable.of(arguments)};
  }

  private Object[] exchangeFields(String name) {
    Map<String, Object> arguments = new TreeMap<>();
    maybe(arguments, 30, "alternate-exchange", dice.among(exchanges));
    byte flags = bits(false, dice.percent(50), dice.percent(15), dice.percent(8), dice.percent(10));
    return new Object[] {
      TICKET,
      name,
      dice.pick("direct", "fanout", "topic", "headers"),
      flags,
      FieldTable.of(arguments)
    };
  }

  /** Returns a declaration that is passive, invalid or at odds with the usual one. */
  private Object[] oddQueue() {
    String name = dice.among(queues);
    Object[] fields = usual.get(name).clone();
    // Names that no other operation uses keep an odd queue out of the way of messages.
    switch (dice.below(5)) {
      case 0 -> {
        fields[1] = dice.pick(queue(), "amq.rabbitmq.reply-to");
        fields[2] = bits(true);
      }
      case 1 -> fields[2] = (byte) ((byte) fields[2] ^ 2 << dice.below(3));
      case 2 -> {
        fields[1] = dice.pick("", "", "amq.mine");
        fields[2] = bits(false, false, true);
        fields[3] = quorum ? fields[3] : FieldTable.EMPTY;
      }
      default ->
          fields[3] = ((FieldTable) fields[3]).with(dice.among(SHARED_ARGUMENTS), oddValue());
    }
    return fields;
  }

  private Object[] oddExchange() {
    Object[] fields = usual.get(dice.among(exchanges)).clone();
    switch (dice.below(4)) {
      case 0 -> fields[1] = dice.pick("", "amq.direct", "amq.topic", "amq.match", "amq.mine");
      case 1 -> fields[2] = dice.pick("direct", "topic", "unheard-of", "");
      case 2 -> fields[3] = (byte) ((byte) fields[3] ^ 1 << dice.below(4));
      default ->
          fields[4] =
              FieldTable.EMPTY.with(dice.pick("alternate-exchange", "x-unknown"), oddValue());
    }
    return fields;
  }

  private Object oddValue() {
    return dice.pick(
        -1, (short) 300, 600_000L, 400_000_000_000L, "text", "classic", "lazy", true, 1.5, null);
  }

  private void maybe(Map<String, Object> arguments, int percent, String name, Object value) {
    if (dice.percent(percent)) {
      arguments.put(name, value);
    }
  }
}
