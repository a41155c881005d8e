package io.leveret.broker.differential;

import static io.leveret.broker.testing.RawClient.TICKET;
import static io.leveret.broker.testing.RawClient.bits;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MessageProperties;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The operations of one seed. It keeps clear of what docs/rabbitmq-differences.md lists, and of
 * outcomes that neither broker promises, such as the order of two consumers on one channel.
 */
final class Script {
  private static final String REPLY_TO = "amq.rabbitmq.reply-to";

  final Topology topology;

  private final Dice dice;
  private int step;

  Script(long seed, String prefix) {
    dice = new Dice(seed);
    topology = new Topology(dice, prefix);
  }

  Operation next(Side reference) {
    int channel = dice.percent(50) ? 1 : 1 + dice.below(Side.CHANNELS);
    Side.ChannelState state = reference.state(channel);
    int at = step++;
    if (at < 3) {
      return topology.declareQueue(1, topology.queues.get(at));
    } else if (at < 6) {
      return topology.declareExchange(1, topology.exchanges.get(at - 3));
    } else if (at < 12) {
      return topology.bind(1);
    }
    for (int holder = 1; topology.isQuorum() && holder <= Side.CHANNELS; holder++) {
      // One delivery at a time, since quorum queues order their requeued messages differently.
      Long tag = reference.state(holder).unsettled.pollFirst();
      if (tag != null) {
        return Operation.of(
            holder,
            dice.pick(Method.BASIC_ACK, Method.BASIC_REJECT, Method.BASIC_REJECT),
            tag,
            bits(topology.requeues() && dice.percent(70)));
      }
    }
    int roll = dice.below(100);
    if (roll < 38) {
      return publish(channel, state);
    } else if (roll < 54) {
      return state.unsettled.isEmpty() && dice.percent(90)
          ? get(channel, state)
          : settle(channel, state);
    } else if (roll < 62) {
      return get(channel, state);
    } else if (roll < 70) {
      return consumeOrCancel(channel, state);
    } else if (roll < 84) {
      Operation change = topology.any(channel);
      boolean anyTransaction =
          IntStream.rangeClosed(1, Side.CHANNELS)
              .anyMatch(other -> reference.state(other).transactional);
      return anyTransaction && change.method() == Method.QUEUE_DELETE
          ? topology.bind(channel)
          : change;
    } else if (state.transactional && dice.percent(70)) {
      return Operation.of(channel, dice.percent(75) ? Method.TX_COMMIT : Method.TX_ROLLBACK);
    }
    return switch (dice.below(12)) {
      case 0, 1, 2 -> Operation.of(channel, Method.CONFIRM_SELECT, bits(dice.percent(20)));
      case 3, 4 -> Operation.of(channel, Method.TX_SELECT);
      case 5 -> Operation.of(channel, dice.pick(Method.TX_COMMIT, Method.TX_ROLLBACK));
      case 6 -> Operation.of(channel, Method.CHANNEL_CLOSE, (short) 200, "", 0);
      case 7 -> {
        state.unsettled.clear();
        yield Operation.of(
            channel,
            dice.pick(Method.BASIC_RECOVER, Method.BASIC_RECOVER_ASYNC),
            bits(dice.percent(90)));
      }
      default ->
          Operation.of(
              channel,
              Method.BASIC_QOS,
              dice.percent(3) ? 1 : 0,
              (short) dice.below(4),
              bits(!topology.isQuorum() && !state.hasGot && dice.percent(40)));
    };
  }

  private Operation get(int channel, Side.ChannelState state) {
    state.hasGot = true;
    state.getAcks = dice.percent(80) && !(topology.isQuorum() && state.transactional);
    return Operation.of(channel, Method.BASIC_GET, TICKET, topology.queue(), bits(!state.getAcks));
  }

  private Operation settle(int channel, Side.ChannelState state) {
    Method method =
        dice.pick(Method.BASIC_ACK, Method.BASIC_NACK, Method.BASIC_NACK, Method.BASIC_REJECT);
    boolean multiple = method != Method.BASIC_REJECT && dice.percent(30);
    long tag =
        state.unsettled.isEmpty() || dice.percent(8)
            ? dice.pick(0L, 1L, 99L)
            : dice.among(List.copyOf(state.unsettled));
    state.unsettled.removeIf(other -> other == tag || (multiple && (other < tag || tag == 0)));
    boolean requeue = !state.transactional && dice.percent(45);
    return Operation.of(
        channel,
        method,
        tag,
        method == Method.BASIC_REJECT
            ? bits(requeue)
            : bits(multiple, requeue && method == Method.BASIC_NACK));
  }

  private Operation consumeOrCancel(int channel, Side.ChannelState state) {
    if (state.consumer != null && (state.consumer.startsWith("reply") || dice.percent(90))) {
      return Operation.of(
          channel, Method.BASIC_CANCEL, dice.percent(90) ? state.consumer : "nobody", bits());
    }
    String queue = dice.percent(6) ? REPLY_TO : topology.queue();
    if (topology.dropsHead(queue)) {
      return get(channel, state);
    }
    state.consumer =
        state.consumer != null ? state.consumer : (queue.equals(REPLY_TO) ? "reply" : "c") + step;
    // Each channel has its own priority, which decides who gets a message.
    FieldTable arguments = FieldTable.of(Map.of("x-priority", dice.percent(3) ? "high" : channel));
    state.consumerAcks = !topology.isQuorum() && dice.percent(80);
    byte flags =
        bits(
            dice.percent(10),
            !state.consumerAcks,
            !topology.isQuorum() && dice.percent(10),
            dice.percent(10));
    return Operation.of(
        channel, Method.BASIC_CONSUME, TICKET, queue, state.consumer, flags, arguments);
  }

  private Operation publish(int channel, Side.ChannelState state) {
    boolean direct = dice.percent(55);
    Map<String, Object> headers = topology.headers();
    for (String copies : topology.copyHeaders) {
      if (dice.percent(20)) {
        headers.put(
            copies,
            dice.percent(8)
                ? "text"
                : List.of(
                    direct ? topology.oneOfSeveral(dice.among(topology.queues)) : topology.key(),
                    7));
      }
    }
    boolean copied = topology.copyHeaders.stream().anyMatch(headers::containsKey);
    String queue = copied ? topology.oneOfSeveral(topology.queue()) : topology.queue();
    MessageProperties.Builder properties =
        MessageProperties.builder().headers(FieldTable.of(headers)).persistent(dice.percent(50));
    if (!topology.isQuorum() && !state.transactional && dice.percent(40)) {
      properties.priority(dice.pick(0, 1, 2, 5, 200));
    }
    if (dice.percent(12)) {
      properties.expiration(
          dice.percent(15)
              ? dice.pick("-1", "soon", "", "1.5", "12x", "400000000000", "99999999999999999999")
              : topology.expires ? "0" : "600000");
    }
    properties.userId(dice.percent(4) ? dice.pick("guest", "guest", "other") : null);
    properties.replyTo(dice.percent(3) ? dice.pick(REPLY_TO, "elsewhere") : null);
    return Operation.of(
            channel,
            Method.BASIC_PUBLISH,
            TICKET,
            direct ? "" : topology.exchange(),
            direct ? queue : topology.key(),
            bits(dice.percent(40), dice.below(200) == 0))
        .withContent(
            properties.build(), dice.percent(5) ? "" : "m" + step + "-".repeat(dice.below(6)));
  }
}
