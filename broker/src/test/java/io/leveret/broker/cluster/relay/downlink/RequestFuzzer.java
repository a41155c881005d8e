package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Feeds any bytes to the readers of a node's requests, and of the record of how far they got. */
public final class RequestFuzzer {
  private static final List<Consumer<Decoder>> READERS =
      List.of(
          in -> new Commit(new Request(null, Ask.COMMIT, 1, 0, in), Map.of()),
          Progress::read,
          RelayFields::getBinding,
          RelayFields::getExchange,
          RelayFields::getPeer,
          RelayFields::getQueue,
          RelayFields::getSubscription);

  private RequestFuzzer() {}

  public static List<byte[]> samples() {
    Message message = new Message(Address.of("", "q"), MessageProperties.EMPTY, new byte[2]);
    Encoder commit = new Encoder().putBoolean(false).putLong(1).putInt(0).putInt(1);
    SubscriptionSpec pull = SubscriptionSpec.of("q", SubscriptionSpec.Mode.PULL);
    return List.of(
        new RelayFields.Publish(message, RelayFields.IfUnroutable.DROP, 0)
            .writeTo(commit)
            .toBytes(),
        RelayFields.putBinding(new Encoder(), Binding.toQueue("x", "q", "key")).toBytes(),
        RelayFields.putQueue(new Encoder(), QueueSpec.durable("q").withArgument("x", 1)).toBytes(),
        RelayFields.putSubscription(new Encoder(), pull).toBytes());
  }

  public static void fuzzerTestOneInput(byte[] data) {
    for (Consumer<Decoder> reader : READERS) {
      try {
        reader.accept(new Decoder(data));
      } catch (MalformedDataException refused) {
        // As it should be.
      }
    }
  }
}
