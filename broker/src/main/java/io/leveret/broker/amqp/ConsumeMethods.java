package io.leveret.broker.amqp;

import static io.leveret.broker.amqp.TopologyMethods.bit;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static io.leveret.broker.session.ReplyCode.NOT_IMPLEMENTED;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.util.Names;
import java.util.HashMap;
import java.util.Map;

/** A channel's consumers, and its methods for taking messages. */
final class ConsumeMethods {
  private final AmqpChannel channel;
  private final Map<String, AmqpConsumer> consumers = new HashMap<>();

  /** Applies to each consumer that starts from now on. */
  private int prefetch;

  ConsumeMethods(AmqpChannel channel) {
    this.channel = channel;
  }

  void qos(Decoder in) {
    int size = in.getInt();
    int count = in.getShort();
    if (size != 0) {
      throw NOT_IMPLEMENTED.because("prefetch_size!=0 (" + Integer.toUnsignedString(size) + ")");
    } else if (bit(in.getByte(), 0)) {
      channel.session.limitPrefetch(count);
    } else {
      prefetch = count;
      channel.session.limitPrefetch(0); // As in RabbitMQ, it replaces a limit on the channel.
    }
    channel.acknowledge(Method.BASIC_QOS, Method.BASIC_QOS_OK);
  }

  void consume(Decoder in) {
    String queue = channel.topology.queueName(in);
    String asked = in.getName();
    String tag = asked.isEmpty() ? Names.random("amq.ctag-") : asked;
    int bits = in.getByte();
    if (consumers.containsKey(tag)) {
      throw NOT_ALLOWED.because("attempt to reuse consumer tag '" + tag + "'");
    }
    SubscriptionSpec spec =
        new SubscriptionSpec(
            queue,
            SubscriptionSpec.Mode.PUSH,
            bit(bits, 1),
            bit(bits, 2),
            prefetch,
            in.getTable(),
            null);
    boolean noWait = bit(bits, 3);
    AmqpConsumer consumer = new AmqpConsumer(channel, tag, spec, () -> consumers.remove(tag));
    consumers.put(tag, consumer);
    channel.reply(
        Method.BASIC_CONSUME,
        false,
        consumer.started(),
        started -> {
          if (!noWait) {
            channel.send(Method.BASIC_CONSUME_OK, new Encoder().putShortString(tag));
          }
          consumer.announced();
        });
  }

  void cancel(Decoder in) {
    String tag = in.getName();
    AmqpConsumer consumer = consumers.remove(tag);
    if (consumer != null) {
      consumer.finish();
    }
    channel.reply(
        Method.BASIC_CANCEL,
        bit(in.getByte(), 0),
        channel.session.caughtUp(),
        done -> channel.send(Method.BASIC_CANCEL_OK, new Encoder().putShortString(tag)));
  }

  void get(Decoder in) {
    String queue = channel.topology.queueName(in);
    SubscriptionSpec spec =
        new SubscriptionSpec(
            queue,
            SubscriptionSpec.Mode.GET,
            bit(in.getByte(), 0),
            false,
            0,
            FieldTable.EMPTY,
            null);
    channel.reply(Method.BASIC_GET, false, new Get(channel, spec).attempt(), answered -> {});
  }

  void recover(Method method, Decoder in) {
    if (!bit(in.getByte(), 0)) {
      throw NOT_IMPLEMENTED.because("requeue=false");
    }
    channel.session.recover();
    channel.session.flush();
    if (method == Method.BASIC_RECOVER) {
      channel.acknowledge(method, Method.BASIC_RECOVER_OK);
    }
  }

  void pause() {
    consumers.values().forEach(AmqpConsumer::pause);
  }

  /** The session cancels the subscriptions as it closes. */
  void end() {
    consumers.clear();
  }
}
