package io.leveret.broker.cluster.relay.uplink;

import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.ReplyCode;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.List;

/** Feeds any bytes to a node with some requests open, as its leader's replies. */
public final class ReplyFuzzer {
  private ReplyFuzzer() {}

  public static List<byte[]> samples() {
    Encoder out = Reply.WELCOME.about(1, new Encoder()).putBoolean(false);
    Reply.RESULT.about(2, out).putLongBytes(new byte[Long.BYTES]);
    RelayFields.putRefusal(Reply.REFUSED.about(3, out), ReplyCode.NOT_FOUND.because("no queue"));
    Reply.DELIVERY.about(1, out).putInt(0).putLong(1).putBoolean(true).putInt(0);
    out.putLong(0).putLong(0);
    out.putMessage(new Message(Address.of("", "q"), MessageProperties.EMPTY, new byte[2]));
    return List.of(Reply.DONE.about(3, out).toBytes());
  }

  public static void fuzzerTestOneInput(byte[] data) {
    Uplink uplink = new Uplink("a", new EmbeddedChannel().eventLoop(), 1 << 20, 1 << 20);
    List.of(Ask.BIND, Ask.PURGE_QUEUE, Ask.COMMIT)
        .forEach(ask -> uplink.tell(ask, 1, new Encoder()));
    try {
      new Replies(uplink, null, () -> {}).frame(new Decoder(data));
    } catch (MalformedDataException refused) {
      // As it should be.
    }
  }
}
