package io.leveret.broker.engine.flow;

import static io.leveret.broker.testing.RawClient.BODY;
import static io.leveret.broker.testing.RawClient.TICKET;
import static io.leveret.broker.testing.RawClient.bits;
import static io.leveret.broker.testing.RawClient.frame;
import static io.leveret.broker.testing.RawClient.header;
import static io.leveret.broker.testing.RawClient.method;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.RawClient;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HalfSentBodyTest {
  private static final byte[] PART = new byte[64 << 10];
  private static final int PARTS = 48;

  @RegisterExtension final TestBroker broker = new TestBroker().with("memory.budget", "2MiB");

  @Test
  void itCountsInFullSoThatACrowdOfPublishersCannotAllStartOne() throws Exception {
    try (RawClient raw = RawClient.open(broker.port())) {
      startPublish(raw, 1, PARTS * PART.length);
      sendParts(raw, 1);

      awaitAlarm();
    }
  }

  @Test
  void itsAlarmDoesNotBlockItsOwnRestBehindAnotherChannelsPublish() throws Exception {
    Channel channel = broker.channel();
    Amqp.declare(channel, "q");
    try (RawClient raw = RawClient.open(broker.port())) {
      raw.send(2, Method.CHANNEL_OPEN, "");
      raw.expect(Method.CHANNEL_OPEN_OK);
      startPublish(raw, 1, PARTS * PART.length);
      sendParts(raw, PARTS - 1);
      awaitAlarm();

      startPublish(raw, 2, 0);
      sendParts(raw, 1);

      await().until(() -> channel.messageCount("q") == 2);
    }
  }

  private void awaitAlarm() {
    Local local = new Local(broker);
    await().until(() -> local.connection.alarm() != null);
  }

  private static void startPublish(RawClient raw, int channel, int bodyBytes) throws IOException {
    raw.write(
        method(channel, Method.BASIC_PUBLISH, TICKET, "", "q", bits()),
        header(channel, bodyBytes, new byte[2]));
  }

  private static void sendParts(RawClient raw, int count) throws IOException {
    for (int n = 0; n < count; n++) {
      raw.write(frame(BODY, 1, PART));
    }
  }
}
