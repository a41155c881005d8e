package io.leveret.broker.amqp.wire;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.QueueInfo;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/** What both ends of the JMS extensions agree on: their limits, and their compound arguments. */
public final class JmsFields {
  /** The capability that both the broker and the client must announce. */
  public static final String CAPABILITY = "leveret.jms.1";

  /** The request id that asks for no answer. A refusal is still sent, under this id. */
  public static final long UNANSWERED = 0;

  /** What one {@code jms.allow} adds to the bytes that a connection may publish. */
  public static final int ALLOWANCE_BYTES = 1 << 20;

  /** Stands for no transaction in {@code jms.enlist}. */
  public static final UUID NO_TRANSACTION = new UUID(0, 0);

  private static final List<SubscriptionSpec.Mode> MODES =
      List.of(SubscriptionSpec.Mode.PULL, SubscriptionSpec.Mode.GET, SubscriptionSpec.Mode.BROWSE);

  /** The outcomes of {@code jms.settle}. */
  public enum Settlement {
    ACK(0),
    REQUEUE(1),
    REJECT(2),
    RELEASE(3);

    public final int code;

    Settlement(int code) {
      this.code = code;
    }

    public static Settlement of(int code) {
      return switch (code) {
        case 0 -> ACK;
        case 1 -> REQUEUE;
        case 2 -> REJECT;
        case 3 -> RELEASE;
        default -> throw new MalformedDataException("there is no settlement " + code);
      };
    }
  }

  private JmsFields() {}

  public static Encoder putId(Encoder out, UUID id) {
    return out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
  }

  public static UUID getId(Decoder in) {
    return new UUID(in.getLong(), in.getLong());
  }

  public static Encoder putBranch(Encoder out, BranchId id) {
    HexFormat hex = HexFormat.of();
    return out.putInt(id.formatId())
        .putLongBytes(hex.parseHex(id.globalId()))
        .putLongBytes(hex.parseHex(id.qualifier()));
  }

  public static BranchId getBranch(Decoder in) {
    return BranchId.of(in.getInt(), in.getLongBytes(), in.getLongBytes());
  }

  public static Encoder putQueue(Encoder out, QueueInfo queue) {
    QueueSpec spec = queue.spec();
    return out.putShortString(spec.name())
        .putBoolean(spec.durable())
        .putBoolean(spec.exclusive())
        .putBoolean(spec.autoDelete())
        .putTable(spec.arguments())
        .putLong(queue.messages())
        .putInt(queue.consumers());
  }

  public static QueueInfo getQueue(Decoder in) {
    QueueSpec spec =
        new QueueSpec(
            in.getShortString(), in.getBoolean(), in.getBoolean(), in.getBoolean(), in.getTable());
    return new QueueInfo(spec, in.getLong(), in.getInt());
  }

  /** Writes a subscription. Credit paces every mode, and every delivery is settled. */
  public static Encoder putSubscription(Encoder out, SubscriptionSpec spec) {
    RetryPolicy retry = spec.retry();
    out.putShortString(spec.queue())
        .putByte(Math.max(0, MODES.indexOf(spec.mode())))
        .putBoolean(spec.exclusive())
        .putInt(spec.prefetch())
        .putTable(spec.arguments())
        .putBoolean(retry != null);
    return retry == null
        ? out
        : out.putInt(retry.maxAttempts())
            .putLong(retry.firstDelayMs())
            .putLong(Double.doubleToLongBits(retry.multiplier()))
            .putLong(retry.maxDelayMs());
  }

  public static SubscriptionSpec getSubscription(Decoder in) {
    String queue = in.getShortString();
    int mode = in.getByte();
    if (mode >= MODES.size()) {
      throw new MalformedDataException("there is no subscription mode " + mode);
    }
    return new SubscriptionSpec(
        queue,
        MODES.get(mode),
        false,
        in.getBoolean(),
        Math.max(0, in.getInt()),
        in.getTable(),
        in.getBoolean()
            ? new RetryPolicy(
                in.getInt(), in.getLong(), Double.longBitsToDouble(in.getLong()), in.getLong())
            : null);
  }
}
