package io.leveret.broker.cluster.relay;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.Peer;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.SubscriptionSpec;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** The compound arguments of requests and replies. */
public final class RelayFields {
  /** What becomes of a publish that reaches no queue. */
  public enum IfUnroutable {
    DROP,
    RETURN,
    REFUSE
  }

  /** A message on its way to the leader. */
  public record Publish(Message message, IfUnroutable ifUnroutable, long notBeforeMs) {
    public static Publish read(Decoder in, Interner interner) {
      return new Publish(in.getMessage(interner), in.getEnum(IfUnroutable.values()), in.getLong());
    }

    public Encoder writeTo(Encoder out) {
      return out.putMessage(message).putEnum(ifUnroutable).putLong(notBeforeMs);
    }

    public boolean isMandatory() {
      return ifUnroutable != IfUnroutable.DROP;
    }

    /** Returns the room that it takes in a request. */
    public int bytes() {
      return message.size() + 3 * Integer.BYTES + 1 + Long.BYTES;
    }
  }

  /**
   * A delivery's outcome.
   *
   * @param tag the leader's
   * @param cause why it failed, or empty
   */
  public record Settle(JmsFields.Settlement outcome, long tag, String cause) {
    public static Settle read(Decoder in) {
      return new Settle(JmsFields.Settlement.of(in.getByte()), in.getLong(), in.getLongString());
    }

    public Encoder writeTo(Encoder out) {
      return out.putByte(outcome.code).putLong(tag).putLongString(cause);
    }
  }

  private RelayFields() {}

  public static Encoder putOptional(Encoder out, @Nullable String text) {
    return text == null ? out.putBoolean(false) : out.putBoolean(true).putLongString(text);
  }

  public static @Nullable String getOptional(Decoder in) {
    return in.getBoolean() ? in.getLongString() : null;
  }

  public static Encoder putRefusal(Encoder out, BrokerException refusal) {
    return out.putEnum(refusal.code()).putLongString(refusal.reason());
  }

  public static BrokerException getRefusal(Decoder in) {
    return in.getEnum(ReplyCode.values()).because(in.getLongString());
  }

  public static Encoder putExchange(Encoder out, ExchangeSpec spec) {
    out.putLongString(spec.name()).putLongString(spec.type()).putBoolean(spec.durable());
    return out.putBoolean(spec.autoDelete()).putBoolean(spec.internal()).putTable(spec.arguments());
  }

  public static ExchangeSpec getExchange(Decoder in) {
    return new ExchangeSpec(
        in.getLongString(),
        in.getLongString(),
        in.getBoolean(),
        in.getBoolean(),
        in.getBoolean(),
        in.getTable());
  }

  public static Encoder putQueue(Encoder out, QueueSpec spec) {
    out.putLongString(spec.name()).putBoolean(spec.durable()).putBoolean(spec.exclusive());
    return out.putBoolean(spec.autoDelete()).putTable(spec.arguments());
  }

  public static QueueSpec getQueue(Decoder in) {
    return new QueueSpec(
        in.getLongString(), in.getBoolean(), in.getBoolean(), in.getBoolean(), in.getTable());
  }

  public static Encoder putBinding(Encoder out, Binding binding) {
    out.putLongString(binding.source()).putLongString(binding.destination());
    return out.putBoolean(binding.toExchange())
        .putLongString(binding.key())
        .putTable(binding.arguments());
  }

  public static Binding getBinding(Decoder in) {
    return new Binding(
        in.getLongString(), in.getLongString(), in.getBoolean(), in.getLongString(), in.getTable());
  }

  public static Encoder putSubscription(Encoder out, SubscriptionSpec spec) {
    return JmsFields.putSubscription(out, spec).putEnum(spec.mode()).putBoolean(spec.noAck());
  }

  public static SubscriptionSpec getSubscription(Decoder in) {
    SubscriptionSpec spec = JmsFields.getSubscription(in);
    return new SubscriptionSpec(
        spec.queue(),
        in.getEnum(SubscriptionSpec.Mode.values()),
        in.getBoolean(),
        spec.exclusive(),
        spec.prefetch(),
        spec.arguments(),
        spec.retry());
  }

  public static Encoder putPeer(Encoder out, Peer peer) {
    putAddress(out, peer.remote().getAddress()).putShort(peer.remote().getPort());
    putAddress(out, peer.local().getAddress()).putShort(peer.local().getPort());
    out.putBoolean(peer.tls()).putLongString(peer.mechanism()).putTable(peer.properties());
    return out.putInt(peer.heartbeatSeconds())
        .putInt(peer.maxFrameBytes())
        .putInt(peer.maxChannels());
  }

  public static Peer getPeer(Decoder in) {
    return new Peer(
        new InetSocketAddress(getAddress(in), in.getShort()),
        new InetSocketAddress(getAddress(in), in.getShort()),
        in.getBoolean(),
        in.getLongString(),
        in.getTable(),
        in.getInt(),
        in.getInt(),
        in.getInt());
  }

  public static Encoder putAddress(Encoder out, InetAddress address) {
    return out.putLongBytes(address.getAddress());
  }

  public static InetAddress getAddress(Decoder in) {
    try {
      return InetAddress.getByAddress(in.getLongBytes());
    } catch (UnknownHostException e) {
      throw new MalformedDataException("an address has the wrong length");
    }
  }
}
