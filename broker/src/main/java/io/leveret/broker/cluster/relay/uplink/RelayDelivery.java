package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A message that the leader has sent to this node. */
final class RelayDelivery implements Delivery {

  /** What is kept of it until it is settled, which leaves out the message. */
  static final class Receipt {
    /** The leader's tag, or 0 if it needs no settling. */
    final long leaderTag;

    final int line;
    long tag;
    String failure = "";

    /** Hears the outcome, once a leader has it. */
    @Nullable Consumer<JmsFields.Settlement> whenSettled;

    private Receipt(long leaderTag, int line) {
      this.leaderTag = leaderTag;
      this.line = line;
    }
  }

  final Receipt receipt;
  final long backlog;
  boolean redelivered;
  private final int failedAttempts;
  private final long enqueuedAtMs;
  private final Message message;

  private RelayDelivery(Decoder in, int line, Interner interner) {
    this.receipt = new Receipt(in.getLong(), line);
    this.redelivered = in.getBoolean();
    this.failedAttempts = in.getInt();
    this.enqueuedAtMs = in.getLong();
    this.backlog = in.getLong();
    this.message = in.getMessage(interner);
  }

  static RelayDelivery read(Decoder in, int line, Interner interner) {
    return new RelayDelivery(in, line, interner);
  }

  @Override
  public long tag() {
    return receipt.tag;
  }

  @Override
  public Message message() {
    return message;
  }

  @Override
  public int failedAttempts() {
    return failedAttempts;
  }

  @Override
  public boolean redelivered() {
    return redelivered;
  }

  @Override
  public long enqueuedAtMs() {
    return enqueuedAtMs;
  }

  @Override
  public void explainFailure(String cause) {
    receipt.failure = Delivery.abridged(cause);
  }
}
