package io.leveret.broker.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.testing.RawClient;
import io.leveret.broker.testing.RawClient.Reply;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One broker under test: it takes operations, and writes down all that a client can see of them.
 */
final class Side implements AutoCloseable {
  /** The channels that operations use. The last has a connection of its own. */
  static final int CHANNELS = 4;

  private static final int PROBE = CHANNELS + 1;
  private static final Pattern GENERATED =
      Pattern.compile("(amq\\.(gen-|ctag-|rabbitmq\\.reply-to\\.))[\\w.+/=-]+");

  /** What the next operation on a channel may build on. */
  static final class ChannelState {
    final NavigableSet<Long> unsettled = new TreeSet<>();
    String consumer;
    boolean consumerAcks;
    boolean getAcks;
    boolean hasGot;
    boolean transactional;

    void received(long tag, boolean acks) {
      if (acks) {
        unsettled.add(tag);
      }
    }
  }

  private final int port;
  private final boolean quorum;
  private final RawClient[] connections = new RawClient[2];
  private final Set<Integer> open = new HashSet<>();
  private final Map<Integer, ChannelState> states = new HashMap<>();
  private final Set<String> watched = new TreeSet<>();
  private final Map<String, List<String>> events = new TreeMap<>();

  Side(int port, boolean quorum) {
    this.port = port;
    this.quorum = quorum;
  }

  ChannelState state(int channel) {
    return states.computeIfAbsent(channel, number -> new ChannelState());
  }

  void play(Operation operation) throws IOException {
    events.clear();
    watched.addAll(operation.declares());
    ensureOpen(operation.channel());
    connection(operation.channel()).write(operation.frames());
    if (operation.method() == Method.CHANNEL_CLOSE) {
      await(operation.channel(), Method.CHANNEL_CLOSE_OK);
      forget(other -> other == operation.channel());
    } else if (operation.method() == Method.TX_COMMIT) {
      await(operation.channel(), Method.TX_COMMIT_OK);
    }
    catchUp(operation.channel());
  }

  /** Returns what has come since the operation, and the state of the queues. */
  Map<String, List<String>> observe() throws IOException {
    Map<String, List<String>> seen = new TreeMap<>();
    for (String queue : List.copyOf(watched)) {
      ensureOpen(PROBE);
      connection(PROBE)
          .send(
              PROBE,
              Method.QUEUE_DECLARE,
              RawClient.TICKET,
              queue,
              RawClient.bits(true),
              FieldTable.EMPTY);
      Reply reply = await(PROBE, Method.QUEUE_DECLARE_OK);
      if (reply.method() == Method.QUEUE_DECLARE_OK) {
        seen.put(queue, List.of(describe(reply)));
      } else if (reply.fields().get(0).equals(404)) {
        watched.remove(queue);
      }
    }
    for (int channel = 1; channel <= CHANNELS; channel++) {
      catchUp(channel);
    }
    events.forEach((source, lines) -> seen.put(source, List.copyOf(lines)));
    return seen;
  }

  /** Closes the connections, and deletes what the run may have left. */
  void clean(List<String> queues, List<String> exchanges) throws IOException {
    close();
    open.clear();
    for (String name : Stream.concat(queues.stream(), exchanges.stream()).toList()) {
      ensureOpen(1);
      boolean queue = queues.contains(name);
      connection(1)
          .send(
              1,
              queue ? Method.QUEUE_DELETE : Method.EXCHANGE_DELETE,
              RawClient.TICKET,
              name,
              RawClient.bits());
      await(1, queue ? Method.QUEUE_DELETE_OK : Method.EXCHANGE_DELETE_OK);
    }
  }

  @Override
  public void close() throws IOException {
    for (int i = 0; i < connections.length; i++) {
      if (connections[i] != null) {
        connections[i].close();
        connections[i] = null;
      }
    }
  }

  /** Reads all that the broker has sent on a channel, by way of a method that changes nothing. */
  private void catchUp(int channel) throws IOException {
    if (open.contains(channel)) {
      connection(channel).send(channel, Method.CHANNEL_FLOW, RawClient.bits(true));
      await(channel, Method.CHANNEL_FLOW_OK);
    }
  }

  private void ensureOpen(int channel) throws IOException {
    if (connection(channel) == null) {
      RawClient client = RawClient.open(port);
      connections[index(channel)] = client;
      if (channel != CHANNELS) {
        open.add(1);
      }
    }
    if (!open.contains(channel)) {
      open.add(channel);
      connection(channel).send(channel, Method.CHANNEL_OPEN, "");
      await(channel, Method.CHANNEL_OPEN_OK);
    }
  }

  /** Reads up to an answer, or to the end of the channel, and returns the last method. */
  private Reply await(int channel, Method answer) throws IOException {
    RawClient client = connection(channel);
    while (true) {
      Reply reply = client.next();
      if (reply.channel() == channel && reply.method() == answer) {
        return reply;
      }
      note(reply);
      if (reply.method() == Method.CHANNEL_CLOSE) {
        client.send(reply.channel(), Method.CHANNEL_CLOSE_OK);
        forget(other -> other == reply.channel());
      } else if (reply.method() == Method.CONNECTION_CLOSE) {
        client.send(0, Method.CONNECTION_CLOSE_OK);
        client.close();
        connections[index(channel)] = null;
        forget(other -> index(other) == index(channel));
      }
      if (!open.contains(channel)) {
        return reply;
      }
    }
  }

  private void forget(Predicate<Integer> closed) {
    open.removeIf(closed);
    states.keySet().removeIf(closed);
  }

  private void note(Reply reply) {
    ChannelState state = state(reply.channel());
    List<Object> fields = reply.fields();
    switch (reply.method()) {
      case BASIC_DELIVER -> state.received((Long) fields.get(1), state.consumerAcks);
      case BASIC_GET_OK -> state.received((Long) fields.get(0), state.getAcks);
      case TX_SELECT_OK -> state.transactional = true;
      case BASIC_CANCEL, BASIC_CANCEL_OK ->
          state.consumer = fields.get(0).equals(state.consumer) ? null : state.consumer;
      default -> {}
    }
    if (reply.channel() != PROBE) {
      // Deliveries and cancellations come from the queue, so they may pass the channel's replies.
      boolean pushed =
          reply.method() == Method.BASIC_DELIVER || reply.method() == Method.BASIC_CANCEL;
      events
          .computeIfAbsent(
              "channel " + reply.channel() + (pushed ? " consumer" : ""),
              source -> new ArrayList<>())
          .add(GENERATED.matcher(describe(reply)).replaceAll("$1*").replaceAll("\n *", ""));
    }
  }

  private String describe(Reply reply) {
    if (reply.method() == Method.QUEUE_DECLARE_OK && quorum) {
      return reply.method() + " " + reply.fields().subList(0, 2);
    }
    if (reply.method() == Method.BASIC_ACK || reply.method() == Method.BASIC_NACK) {
      return reply.method()
          + " "
          + reply.fields().get(0); // One is open at most, so "multiple" says nothing.
    }
    Message content = reply.content();
    if (quorum && content != null && content.properties().headers().contains("x-death")) {
      // RabbitMQ carries a dead letter's delivery count over, and so marks it as redelivered.
      reply.fields().set(reply.method() == Method.BASIC_DELIVER ? 2 : 1, 0);
      content = content.withHeaders(content.properties().headers().without("x-delivery-count"));
    }
    return content == null
        ? reply.toString()
        : reply + " " + describe(content.properties()) + " " + new String(content.body(), UTF_8);
  }

  static String describe(MessageProperties properties) {
    byte[] rest = properties.toBuilder().headers(FieldTable.EMPTY).replyTo(null).build().encoded();
    return HexFormat.of().formatHex(rest)
        + " "
        + properties.replyTo()
        + " "
        + describeValue(properties.headers());
  }

  /** Shows a value with its types, but without the order of a table or the time of day. */
  private static String describeValue(Object value) {
    if (value instanceof FieldTable table) {
      Map<String, String> entries = new TreeMap<>();
      table
          .toMap()
          .forEach(
              (name, entry) -> entries.put(name, table.typeOf(name) + ":" + describeValue(entry)));
      return entries.toString();
    } else if (value instanceof List<?> list) {
      return list.stream().map(Side::describeValue).toList().toString();
    }
    return value instanceof Instant
        ? "time"
        : value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }

  private RawClient connection(int channel) {
    return connections[index(channel)];
  }

  private static int index(int channel) {
    return channel == CHANNELS ? 1 : 0;
  }
}
