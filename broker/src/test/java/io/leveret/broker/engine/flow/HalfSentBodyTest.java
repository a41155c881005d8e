package io.leveret.broker.engine.flow;

import static io.leveret.broker.testing.RawClient.BODY;
import static io.leveret.broker.testing.RawClient.TICKET;
import static io.leveret.broker.testing.RawClient.bits;
import static io.leveret.broker.testing.RawClient.frame;
import static io.leveret.broker.testing.RawClient.header;
import static io.leveret.broker.testing.RawClient.method;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.RawClient;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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

  @Test
  void aCrowdOfThemRaisesNoAlarmAndSmallMessagesPass() throws Exception {
    Channel channel = broker.channel();
    Amqp.declare(channel, "q");
    List<RawClient> crowd = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      crowd.add(RawClient.open(broker.port()));
      startPublish(crowd.get(i), 1, 6 * PART.length);
      crowd.get(i).write(frame(BODY, 1, new byte[1]));
    }
    Amqp.send(channel, "q", "small");
    assertThat(channel.messageCount("q")).isEqualTo(1);
    assertThat(new Local(broker).connection.alarm()).isNull();

    for (RawClient raw : crowd.subList(1, 8)) {
      raw.close();
    }
    sendParts(crowd.get(0), 5);
    crowd.get(0).write(frame(BODY, 1, new byte[PART.length - 1]));
    channel.basicPublish("", "q", null, new byte[6 * PART.length]);
    await().until(() -> channel.messageCount("q") == 3);
    crowd.get(0).close();
  }

  @Test
  void oneConnectionCannotStartMoreOfThemThanFit() throws Exception {
    try (RawClient raw = RawClient.open(broker.port())) {
      raw.send(2, Method.CHANNEL_OPEN, "");
      raw.expect(Method.CHANNEL_OPEN_OK);
      startPublish(raw, 1, 1 << 20);
      startPublish(raw, 2, 1 << 20);
      assertThat(raw.expect(Method.CHANNEL_CLOSE).toString())
          .contains("406", "memory.budget has no room");
    }
  }

  @Test
  void aSenderThatStopsIsCutOffOnceItIsInTheWay() throws Exception {
    broker.with("amqp.stall.timeout", "200ms").restart();
    try (RawClient raw = RawClient.open(broker.port())) {
      startPublish(raw, 1, PARTS * PART.length);
      sendParts(raw, 1);
      assertThat(raw.expect(Method.CONNECTION_CLOSE).toString()).contains("506", "stopped sending");
      Local local = new Local(broker);
      await().until(() -> local.connection.alarm() == null);
    }
  }

  @Test
  void soIsAConsumerThatStopsInOne() throws Exception {
    broker.with("amqp.stall.timeout", "200ms").restart();
    Local local = new Local(broker).declare(QueueSpec.durable("q"));
    local.send("q", "x".repeat(16 << 20));
    try (RawClient raw = RawClient.open(broker.port())) {
      raw.send(1, Method.BASIC_CONSUME, TICKET, "q", "", bits(), FieldTable.EMPTY);
      raw.expect(Method.BASIC_CONSUME_OK);
      await().until(() -> local.session.inspectQueue("q").join().consumers() == 0);
      await().until(() -> local.connection.alarm() == null);
      assertThat(local.pull("q").next().message().body()).hasSize(16 << 20);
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
