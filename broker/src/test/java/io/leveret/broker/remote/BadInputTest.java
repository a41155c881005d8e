package io.leveret.broker.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.leveret.broker.Mutations;
import io.leveret.broker.amqp.wire.Frames;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BadInputTest {
  private final Encoder frames = new Encoder();

  @Test
  void aDamagedAddressIsRefusedOrRead() {
    String valid = "amqps://u%40:p@[::1]:5671/v%2F?heartbeat=5&confirm_all=true , amqp://other";
    assertThat(new RemoteConnector(valid)).hasToString("amqps://[::1]:5671,amqp://other:5672");

    Mutations.of(valid.getBytes(UTF_8), 3_000).forEach(BrokerUriFuzzer::fuzzerTestOneInput);
  }

  @Test
  void aLongRunOfSpacesInAnAddressIsRefusedAtOnce() {
    assertThatThrownBy(() -> new RemoteConnector("amqp://a" + " ".repeat(2_000_000) + "b"))
        .hasMessageContaining("has the form");
  }

  @Test
  void damagedFramesLeaveNoCallWaiting() throws Exception {
    method(Method.CHANNEL_OPEN_OK, new Encoder().putInt(0));
    method(Method.JMS_OK, new Encoder().putLong(1));
    deliver(3);
    frame(Frames.BODY, new Encoder().putRaw(new byte[3]));
    method(Method.JMS_REFUSED, new Encoder().putLong(2).putShort(404).putLongString("no"));
    method(Method.CHANNEL_CLOSE, Wire.goodbye());
    assertThat(WireFuzzer.readFrames(frames.toBytes())).hasSize(5);

    for (byte[] damaged : Mutations.of(frames.toBytes(), 300).toList()) {
      WireFuzzer.fuzzerTestOneInput(damaged);
    }
  }

  @Test
  void aRefusalThatIsCutShortLeavesNoCallWaiting() throws Exception {
    method(Method.JMS_REFUSED, new Encoder().putLong(1));

    WireFuzzer.fuzzerTestOneInput(frames.toBytes());
  }

  @Test
  void anAnswerToACloseThatWasNotSentLeavesNoCallWaiting() throws Exception {
    method(Method.CHANNEL_CLOSE_OK, new Encoder());

    WireFuzzer.fuzzerTestOneInput(frames.toBytes());
  }

  @Test
  void aBodyThatIsOnlyAnnouncedTakesLittleMemory() {
    deliver(1 << 30);
    ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();

    assertThat(WireFuzzer.readFrames(frames.toBytes())).isEmpty();
    assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(16 << 20);
  }

  private void deliver(long bodyBytes) {
    method(
        Method.BASIC_DELIVER,
        new Encoder()
            .putShortString("1.1")
            .putLong(1)
            .putByte(0)
            .putShortString("")
            .putShortString("q"));
    frame(Frames.HEADER, new Encoder().putInt(60 << 16).putLong(bodyBytes).putShort(0));
  }

  private void method(Method method, Encoder arguments) {
    frame(Frames.METHOD, new Encoder().putInt(method.id()).putRaw(arguments.toBytes()));
  }

  private void frame(int type, Encoder payload) {
    frames.putByte(type).putShort(1).putLongBytes(payload.toBytes()).putByte(Frames.END);
  }
}
