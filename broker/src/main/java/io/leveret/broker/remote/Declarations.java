package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.NOT_FOUND;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A connection's exchange and queue methods. They have a channel of their own, since a refusal
 * closes it. What would not outlive the connection or the broker is noted, to be declared again.
 */
final class Declarations {
  private final RemoteConnection connection;
  private final Map<String, ExchangeSpec> exchanges = new ConcurrentHashMap<>();
  private final Map<String, QueueSpec> queues = new ConcurrentHashMap<>();
  private final Set<Binding> bindings = ConcurrentHashMap.newKeySet();
  private @Nullable WireChannel channel;

  Declarations(RemoteConnection connection) {
    this.connection = connection;
  }

  void declareExchange(ExchangeSpec spec) {
    declare(connection.awaitWire(), spec, false);
    if (!spec.durable()) {
      exchanges.put(spec.name(), spec);
    }
  }

  void inspectExchange(String name) {
    declare(connection.awaitWire(), ExchangeSpec.durable(name, ""), true);
  }

  void deleteExchange(String name, boolean ifUnused) {
    if (connection.wire() != null || !exchanges.containsKey(name)) {
      call(connection.awaitWire(), Method.EXCHANGE_DELETE, named(name).putByte(bits(ifUnused)));
    }
    exchanges.remove(name);
    bindings.removeIf(binding -> binding.source().equals(name));
  }

  QueueInfo declareQueue(QueueSpec spec) {
    QueueInfo queue = declare(connection.awaitWire(), spec, false);
    if (!spec.name().isEmpty() && (!spec.durable() || spec.exclusive() || spec.autoDelete())) {
      queues.put(spec.name(), spec);
    }
    return queue;
  }

  /** Without the extensions, only the counts are the queue's own. */
  QueueInfo inspectQueue(String name) {
    Wire wire = connection.awaitWire();
    return wire.extended
        ? JmsFields.getQueue(
            wire.await(
                wire.control().request(Method.JMS_INSPECT, new Encoder().putShortString(name))))
        : declare(wire, QueueSpec.durable(name), true);
  }

  long deleteQueue(String name, boolean ifUnused, boolean ifEmpty) {
    long messages =
        connection.wire() == null && queues.containsKey(name)
            ? 0
            : call(
                    connection.awaitWire(),
                    Method.QUEUE_DELETE,
                    named(name).putByte(bits(ifUnused, ifEmpty)))
                .getInt();
    forget(name);
    return messages;
  }

  long purgeQueue(String name) {
    return call(connection.awaitWire(), Method.QUEUE_PURGE, named(name).putByte(0)).getInt();
  }

  void bind(Binding binding) {
    bind(connection.awaitWire(), binding, true);
    if ((binding.toExchange() ? exchanges : queues).containsKey(binding.destination())) {
      bindings.add(binding);
    }
  }

  void unbind(Binding binding) {
    bind(connection.awaitWire(), binding, false);
    bindings.remove(binding);
  }

  /** The connection's last consumer of a queue has gone. */
  void unused(String queue) {
    QueueSpec spec = queues.get(queue);
    if (spec != null && spec.autoDelete()) {
      forget(queue);
    }
  }

  void restore(Wire wire) {
    exchanges.values().forEach(spec -> declare(wire, spec, false));
    queues.values().forEach(spec -> declare(wire, spec, false));
    for (Binding binding : bindings) {
      try {
        bind(wire, binding, true);
      } catch (BrokerException e) {
        // An exchange that was deleted took its bindings along.
        if (e.code() != NOT_FOUND) {
          throw e;
        }
      }
    }
  }

  private void forget(String queue) {
    queues.remove(queue);
    bindings.removeIf(binding -> !binding.toExchange() && binding.destination().equals(queue));
  }

  private void declare(Wire wire, ExchangeSpec spec, boolean passive) {
    call(
        wire,
        Method.EXCHANGE_DECLARE,
        named(spec.name())
            .putShortString(spec.type())
            .putByte(bits(passive, spec.durable(), spec.autoDelete(), spec.internal()))
            .putTable(spec.arguments()));
  }

  private QueueInfo declare(Wire wire, QueueSpec spec, boolean passive) {
    Decoder ok = call(wire, Method.QUEUE_DECLARE, declaration(spec, passive));
    return new QueueInfo(spec.withName(ok.getShortString()), ok.getInt(), ok.getInt());
  }

  static Encoder declaration(QueueSpec spec, boolean passive) {
    return named(spec.name())
        .putByte(bits(passive, spec.durable(), spec.exclusive(), spec.autoDelete()))
        .putTable(spec.arguments());
  }

  private void bind(Wire wire, Binding binding, boolean adds) {
    if (!wire.extended && binding.arguments().contains(SubscriptionSpec.SELECTOR)) {
      throw PlainSession.lacks("selectors and noLocal");
    }
    Method method =
        binding.toExchange()
            ? adds ? Method.EXCHANGE_BIND : Method.EXCHANGE_UNBIND
            : adds ? Method.QUEUE_BIND : Method.QUEUE_UNBIND;
    Encoder out =
        named(binding.destination()).putShortString(binding.source()).putShortString(binding.key());
    call(
        wire,
        method,
        (method == Method.QUEUE_UNBIND ? out : out.putByte(0)).putTable(binding.arguments()));
  }

  private synchronized Decoder call(Wire wire, Method method, Encoder arguments) {
    if (channel == null || !channel.isOpen() || channel.wire != wire) {
      channel = wire.openChannel(WireChannel.Listener.NONE);
    }
    return wire.await(channel.call(method, arguments));
  }

  static Encoder named(String name) {
    return new Encoder().putShort(0).putShortString(name);
  }

  static int bits(boolean... flags) {
    int bits = 0;
    for (int i = 0; i < flags.length; i++) {
      bits |= flags[i] ? 1 << i : 0;
    }
    return bits;
  }
}
