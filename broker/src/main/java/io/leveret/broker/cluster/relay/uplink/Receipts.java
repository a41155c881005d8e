package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.engine.queue.Tags;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.util.SortedLongMap;
import java.util.ArrayList;
import java.util.List;

/** One session's unsettled deliveries, under tags of its own. For the session's thread. */
final class Receipts {

  /** A delivery, and what its consumer has decided. */
  record Settled(RelayDelivery.Receipt receipt, JmsFields.Settlement outcome) {
    void writeTo(Encoder out) {
      new RelayFields.Settle(outcome, receipt.leaderTag, receipt.failure).writeTo(out);
    }

    boolean goesBack() {
      return outcome == JmsFields.Settlement.REQUEUE || outcome == JmsFields.Settlement.RELEASE;
    }

    void tookEffect() {
      if (receipt.whenSettled != null) {
        receipt.whenSettled.accept(outcome);
      }
    }
  }

  private final Uplink uplink;
  private final long sessionId;
  private final SortedLongMap<RelayDelivery.Receipt> unsettled = new SortedLongMap<>();
  private final List<Settled> automatic = new ArrayList<>();
  private long lastTag;

  Receipts(Uplink uplink, long sessionId) {
    this.uplink = uplink;
    this.sessionId = sessionId;
  }

  boolean isEmpty() {
    return unsettled.isEmpty();
  }

  void record(RelayDelivery.Receipt receipt, boolean acksItself) {
    receipt.tag = ++lastTag;
    if (!acksItself) {
      unsettled.add(receipt.tag, receipt);
    } else if (receipt.leaderTag != 0) {
      ackUnseen(receipt);
    }
  }

  void ackUnseen(RelayDelivery.Receipt receipt) {
    automatic.add(new Settled(receipt, JmsFields.Settlement.ACK));
  }

  void restore(RelayDelivery.Receipt receipt) {
    unsettled.add(receipt.tag, receipt);
  }

  /** Takes deliveries, chosen as {@code basic.ack} chooses them. */
  void settle(long tag, boolean multiple, JmsFields.Settlement outcome, List<Settled> into) {
    Tags.take(
        unsettled,
        receipt -> receipt.tag,
        tag,
        multiple,
        receipt -> into.add(new Settled(receipt, outcome)));
  }

  void flushAutomaticAcks() {
    send(automatic);
  }

  /**
   * Tells the leader, and empties the list. An earlier leader's deliveries are back in their
   * queues.
   */
  void send(List<Settled> all) {
    if (all.isEmpty()) {
      return;
    }
    Call call = new Call(Ask.SETTLE, sessionId, new Encoder(16 * all.size()));
    call.line = uplink.lineNumber();
    for (Settled settled : all) {
      if (settled.receipt.line == call.line) {
        settled.writeTo(call.body);
        settled.tookEffect();
      }
    }
    all.clear();
    uplink.tell(call);
  }
}
