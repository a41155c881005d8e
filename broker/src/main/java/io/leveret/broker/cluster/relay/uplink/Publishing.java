package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.window.Supply;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch of publishes on its way, and the report on them. */
final class Publishing extends Call {
  private final PublishListener listener;
  private final long firstNumber;
  private final int count;

  /** The messages, if one of them may come back. */
  private final List<RelayFields.Publish> kept;

  private final BitSet nacked = new BitSet();

  Publishing(
      long sessionId, List<RelayFields.Publish> batch, long firstNumber, PublishListener listener) {
    super(Ask.PUBLISH, sessionId, encode(batch));
    this.listener = listener;
    this.firstNumber = firstNumber;
    this.count = batch.size();
    this.kept =
        batch.stream().anyMatch(RelayFields.Publish::isMandatory) ? List.copyOf(batch) : List.of();
    for (RelayFields.Publish publish : batch) {
      cost += Supply.cost(publish.message());
    }
  }

  private static Encoder encode(List<RelayFields.Publish> batch) {
    int bytes = Integer.BYTES;
    for (RelayFields.Publish publish : batch) {
      bytes += publish.bytes();
    }
    Encoder out = new Encoder(bytes).putInt(batch.size());
    batch.forEach(publish -> publish.writeTo(out));
    return out;
  }

  @Override
  void returned(int place) {
    listener.returned(kept.get(place).message());
  }

  @Override
  void nacked(int firstPlace, int lastPlace) {
    nacked.set(firstPlace, lastPlace + 1);
  }

  @Override
  void finish(@Nullable Decoder result, @Nullable BrokerException refusal) {
    if (refusal != null) {
      nacked.set(0, count);
    }
    for (int from = 0, to; from < count; from = to) {
      boolean accepted = !nacked.get(from);
      to = accepted ? nacked.nextSetBit(from) : nacked.nextClearBit(from);
      to = to < 0 ? count : to;
      listener.settled(firstNumber + from, firstNumber + to - 1, accepted);
    }
  }
}
