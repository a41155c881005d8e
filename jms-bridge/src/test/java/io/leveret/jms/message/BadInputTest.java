package io.leveret.jms.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MessageProperties;
import io.leveret.jms.client.JndiFuzzer;
import io.leveret.jms.destination.LocationFuzzer;
import jakarta.jms.MessageFormatException;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.ThrowingConsumer;

@Timeout(60)
class BadInputTest {
  @Test
  void damagedMessagesAreReadOrRefused() throws Throwable {
    FieldTable table =
        FieldTable.of(
            Map.of("values", List.of(1, "a", FieldTable.EMPTY.with("char", 65), Instant.EPOCH)));
    MessageProperties properties =
        MessageProperties.builder()
            .contentType("text/xml; charset=utf-16")
            .replyTo("/exchanges/e/%2F?vhost=v")
            .expiration("5")
            .headers(table)
            .build();

    damage(new Encoder().putTable(table).toBytes(), MessageFuzzer::fuzzerTestOneInput);
    damage(
        new Encoder().putLongBytes(properties.encoded()).toBytes(),
        MessageFuzzer::fuzzerTestOneInput);
    damage(
        serialized(new HashMap<>(Map.of(BigDecimal.TEN, List.of(Instant.EPOCH, new int[3])))),
        MessageFuzzer::fuzzerTestOneInput);
  }

  @Test
  void damagedNamesAndJndiPropertiesAreReadOrRefused() throws Throwable {
    damage(
        "/queues/a%2Fb?exchange=e&key=k.#&offset=2h&vhost=v".getBytes(UTF_8),
        LocationFuzzer::fuzzerTestOneInput);
    damage(
        "connectionFactory.f=amqp://h\nqueue.q=q\nleveret.jmsAllowedClasses=a.*,!b/c"
            .getBytes(UTF_8),
        JndiFuzzer::fuzzerTestOneInput);
  }

  @Test
  void anObjectWhoseHashNeverEndsIsRefused() throws Exception {
    List<Object> loop = new ArrayList<>();
    HashSet<Object> set = new HashSet<>(Set.of(loop));
    loop.add(loop);
    JmsMessage message = read(JmsObjectMessage.SERIALIZED, serialized(set));

    assertThatThrownBy(() -> message.getBody(Object.class))
        .isInstanceOf(MessageFormatException.class);
  }

  @Test
  void nestedArraysTogetherCannotClaimFarMoreThanTheMessage() throws Exception {
    Object[] nest = {new byte[1 << 20]};
    for (int i = 0; i < 30; i++) {
      nest = new Object[] {nest};
    }
    ByteBuffer body = ByteBuffer.wrap(serialized(nest));
    for (int at = 0; at < 400; at++) {
      if (body.getInt(at) == 1 && body.get(at + 4) == 0x75) { // A length, and then an array.
        body.putInt(at, 4 << 20);
      }
    }
    JmsMessage message = read(JmsObjectMessage.SERIALIZED, body.array());
    long before = allocatedBytes();

    assertThatThrownBy(() -> message.getBody(Object.class)).hasMessageContaining("larger than");
    assertThat(allocatedBytes() - before).isLessThan(100 << 20);
  }

  @Test
  void nestedTablesAreNotCopiedAtEachLevel() throws Exception {
    FieldTable nest = FieldTable.EMPTY.with("t", "x".repeat(1 << 20));
    for (int i = 0; i < 60; i++) {
      nest = FieldTable.EMPTY.with("t", nest);
    }
    byte[] body = new Encoder().putTable(nest).toBytes();
    long before = allocatedBytes();
    JmsMapMessage message = (JmsMapMessage) read(JmsMapMessage.MAP, body);

    assertThat(allocatedBytes() - before).isLessThan(20 << 20);
    assertThat(message.getString("t")).startsWith("{t={t=").endsWith("x" + "}".repeat(60));
  }

  @Test
  void largeSparseAndNestedCollectionsAreRead() throws Exception {
    HashMap<Integer, Object> map = new HashMap<>();
    for (int i = 0; i < 5_000; i++) {
      map.put(i, new HashSet<>(Set.of(i, "")));
    }
    map.put(-1, new ArrayList<>(Collections.nCopies(100_000, null)));

    assertThat(read(JmsObjectMessage.SERIALIZED, serialized(map)).getBody(Object.class))
        .isEqualTo(map);
  }

  private static void damage(byte[] valid, ThrowingConsumer<byte[]> fuzzer) throws Throwable {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      byte[] damaged = valid.clone();
      damaged[random.nextInt(valid.length)] = (byte) random.nextInt();
      damaged[random.nextInt(valid.length)] = valid[random.nextInt(valid.length)];
      fuzzer.accept(damaged);
    }
  }

  private static JmsMessage read(String contentType, byte[] body) {
    return MessageFuzzer.read(MessageProperties.builder().contentType(contentType).build(), body);
  }

  private static byte[] serialized(Serializable object) throws Exception {
    JmsObjectMessage message = new JmsObjectMessage();
    message.setObject(object);
    return message.encodeBody();
  }

  private static long allocatedBytes() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }
}
