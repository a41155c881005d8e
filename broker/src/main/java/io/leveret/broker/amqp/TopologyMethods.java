package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.NOT_FOUND;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import java.util.concurrent.CompletableFuture;

/** A channel's exchange and queue methods. */
final class TopologyMethods {
  private final AmqpChannel channel;

  /** What an empty queue name stands for. */
  private String lastDeclared = "";

  TopologyMethods(AmqpChannel channel) {
    this.channel = channel;
  }

  static boolean bit(int bits, int index) {
    return (bits >> index & 1) != 0;
  }

  void declareExchange(Decoder in) {
    String name = name(afterTicket(in));
    String type = in.getName();
    int bits = in.getByte();
    ExchangeSpec spec =
        new ExchangeSpec(name, type, bit(bits, 1), bit(bits, 2), bit(bits, 3), in.getTable());
    CompletableFuture<Void> done =
        bit(bits, 0)
            ? channel.session.inspectExchange(name)
            : channel.session.declareExchange(spec);
    reply(Method.EXCHANGE_DECLARE, bit(bits, 4), done, Method.EXCHANGE_DECLARE_OK);
  }

  void deleteExchange(Decoder in) {
    String name = name(afterTicket(in));
    int bits = in.getByte();
    reply(
        Method.EXCHANGE_DELETE,
        bit(bits, 1),
        channel.session.deleteExchange(name, bit(bits, 0)),
        Method.EXCHANGE_DELETE_OK);
  }

  void bindExchange(Method method, Decoder in) {
    String destination = name(afterTicket(in));
    String source = name(in);
    String key = in.getName();
    boolean noWait = bit(in.getByte(), 0);
    Binding binding = new Binding(source, destination, true, key, in.getTable());
    if (method == Method.EXCHANGE_BIND) {
      reply(method, noWait, channel.session.bind(binding), Method.EXCHANGE_BIND_OK);
    } else {
      reply(method, noWait, channel.session.unbind(binding), Method.EXCHANGE_UNBIND_OK);
    }
  }

  void declareQueue(Decoder in) {
    String name = name(afterTicket(in));
    int bits = in.getByte();
    QueueSpec spec = new QueueSpec(name, bit(bits, 1), bit(bits, 2), bit(bits, 3), in.getTable());
    CompletableFuture<QueueInfo> declared =
        bit(bits, 0) ? channel.session.inspectQueue(name) : channel.session.declareQueue(spec);
    // The next method may use the name that the broker chose, so this one is always waited for.
    boolean noWait = bit(bits, 4);
    lastDeclared = name.isEmpty() ? lastDeclared : name;
    channel.reply(
        Method.QUEUE_DECLARE,
        noWait && !name.isEmpty(),
        declared,
        queue -> {
          lastDeclared = queue.name();
          if (!noWait) {
            channel.send(
                Method.QUEUE_DECLARE_OK,
                count(new Encoder().putShortString(queue.name()), queue.messages())
                    .putInt(queue.consumers()));
          }
        });
  }

  void bindQueue(Method method, Decoder in) {
    String named = name(afterTicket(in));
    String queue = orLastDeclared(named);
    String exchange = name(in);
    String key = in.getName();
    boolean noWait = method == Method.QUEUE_BIND && bit(in.getByte(), 0);
    Binding binding =
        new Binding(
            exchange, queue, false, named.isEmpty() && key.isEmpty() ? queue : key, in.getTable());
    if (method == Method.QUEUE_BIND) {
      reply(method, noWait, channel.session.bind(binding), Method.QUEUE_BIND_OK);
    } else {
      reply(method, noWait, channel.session.unbind(binding), Method.QUEUE_UNBIND_OK);
    }
  }

  void purgeQueue(Decoder in) {
    String name = queueName(in);
    channel.reply(
        Method.QUEUE_PURGE,
        bit(in.getByte(), 0),
        channel.session.purgeQueue(name),
        messages -> channel.send(Method.QUEUE_PURGE_OK, count(new Encoder(), messages)));
  }

  void deleteQueue(Decoder in) {
    String name = queueName(in);
    int bits = in.getByte();
    channel.reply(
        Method.QUEUE_DELETE,
        bit(bits, 2),
        channel.session.deleteQueue(name, bit(bits, 0), bit(bits, 1)),
        messages -> channel.send(Method.QUEUE_DELETE_OK, count(new Encoder(), messages)));
  }

  /** Reads the ticket and the queue name with which many methods start. */
  String queueName(Decoder in) {
    return orLastDeclared(name(afterTicket(in)));
  }

  static Encoder count(Encoder out, long messages) {
    return out.putInt((int) Math.min(messages, Integer.MAX_VALUE));
  }

  private void reply(Method method, boolean noWait, CompletableFuture<Void> done, Method answer) {
    channel.reply(method, noWait, done, nothing -> channel.send(answer));
  }

  private String orLastDeclared(String name) {
    if (name.isEmpty() && lastDeclared.isEmpty()) {
      throw NOT_FOUND.because("no previously declared queue");
    }
    return name.isEmpty() ? lastDeclared : name;
  }

  private static Decoder afterTicket(Decoder in) {
    in.getShort();
    return in;
  }

  /** RabbitMQ drops line breaks from names. */
  private static String name(Decoder in) {
    return in.getName().replace("\n", "").replace("\r", "");
  }
}
