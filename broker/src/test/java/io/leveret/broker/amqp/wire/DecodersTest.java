package io.leveret.broker.amqp.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.testing.RawClient;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class DecodersTest {
  private record Frame(String expected, String hex) {}

  @Property(seed = "1", tries = 300)
  void framesComeOutAsTheyWentInHoweverTheStreamIsSplit(
      @ForAll("frames") List<Frame> frames,
      @ForAll @Size(min = 1, max = 8) List<@IntRange(min = 1, max = 60) Integer> pieces) {
    assertThat(FrameLog.read(stream(frames), pieces.stream().mapToInt(size -> size).toArray()))
        .isEqualTo(frames.stream().map(Frame::expected).toList());
  }

  @Property(seed = "2", tries = 500)
  void aDamagedStreamIsReadOrRefusedAlikeHoweverItIsSplit(
      @ForAll("frames") List<Frame> frames, @ForAll int at, @ForAll byte value) {
    byte[] stream = damage(stream(frames), at, value);
    assertThat(FrameLog.read(stream, 1)).isEqualTo(FrameLog.read(stream, stream.length));
  }

  @Property(seed = "3", tries = 500)
  void aMethodIdNamesItsMethodOrIsAFrameError(
      @ForAll @IntRange(max = 9) int tens, @ForAll @IntRange(max = 121) int number) {
    int id = ((tens * 10) << 16) | number;
    if (Stream.of(Method.values()).anyMatch(method -> method.id() == id)) {
      assertThat(Method.of(id).id()).isEqualTo(id);
    } else {
      assertThatThrownBy(() -> Method.of(id)).hasMessageStartingWith("FRAME_ERROR");
    }
  }

  @Property(seed = "4", tries = 300)
  void aMethodsFieldsComeBackAndNoShorterFrameDecodes(
      @ForAll short ticket,
      @ForAll("text") String name,
      @ForAll long tag,
      @ForAll("tables") Map<String, Object> entries,
      @ForAll int cut) {
    byte[] bytes =
        new Encoder()
            .putShort(ticket)
            .putShortString(name)
            .putLong(tag)
            .putTable(FieldTable.of(entries))
            .toBytes();
    assertThat(fields(bytes)).containsExactly(ticket, name, tag, FieldTable.of(entries));
    assertThatThrownBy(() -> fields(Arrays.copyOf(bytes, Math.floorMod(cut, bytes.length))))
        .isInstanceOf(MalformedDataException.class);
  }

  @Property(seed = "5", tries = 300)
  void aTableGivesBackItsEntries(@ForAll("tables") Map<String, Object> entries) {
    assertThat(FieldTable.decode(FieldTable.of(entries).encoded()).toMap()).isEqualTo(entries);
  }

  @Property(seed = "6", tries = 300)
  void propertiesGiveBackTheirValues(
      @ForAll("tables") Map<String, Object> headers,
      @ForAll("text") String id,
      @ForAll @IntRange(max = 255) int priority,
      @ForAll boolean persistent) {
    MessageProperties read =
        MessageProperties.decode(
            MessageProperties.builder()
                .headers(FieldTable.of(headers))
                .correlationId(id)
                .appId(id)
                .priority(priority)
                .persistent(persistent)
                .build()
                .encoded());
    assertThat(
            Arrays.asList(
                read.headers().toMap(),
                read.correlationId(),
                read.appId(),
                read.priority(),
                read.persistent(),
                read.replyTo()))
        .containsExactly(headers, id, id, priority, persistent, null);
  }

  @Property(seed = "7", tries = 500)
  void damagedTablesAndPropertiesAreReadableOrRefused(
      @ForAll("tables") Map<String, Object> entries, @ForAll int at, @ForAll byte value) {
    FieldTable table = FieldTable.of(entries).with("k", 1);
    DecoderFuzzer.table(damage(table.encoded(), at, value));
    DecoderFuzzer.properties(
        damage(
            MessageProperties.builder().headers(table).expiration("5").build().encoded(),
            at,
            value));
  }

  @Provide
  Arbitrary<List<Frame>> frames() {
    return Combinators.combine(
            Arbitraries.of(RawClient.METHOD, RawClient.HEADER, RawClient.BODY),
            Arbitraries.of(Method.class),
            Arbitraries.integers().between(0, 65_535),
            Arbitraries.bytes().array(byte[].class).ofMaxSize(100))
        .as(DecodersTest::frame)
        .list()
        .ofMinSize(1)
        .ofMaxSize(10);
  }

  @Provide
  Arbitrary<String> text() {
    return Arbitraries.strings().withChars("abC-.é世\0").ofMaxLength(40);
  }

  @Provide
  Arbitrary<Map<String, Object>> tables() {
    return table(2);
  }

  private Arbitrary<Map<String, Object>> table(int depth) {
    return Arbitraries.maps(text(), value(depth)).ofMaxSize(4).withoutEdgeCases();
  }

  private Arbitrary<Object> value(int depth) {
    Arbitrary<Object> plain =
        Arbitraries.oneOf(
            text(),
            Arbitraries.of(true, false),
            Arbitraries.bytes(),
            Arbitraries.shorts(),
            Arbitraries.integers(),
            Arbitraries.longs(),
            Arbitraries.floats(),
            Arbitraries.doubles(),
            Arbitraries.integers().map(number -> BigDecimal.valueOf(number, 2)),
            Arbitraries.integers().greaterOrEqual(0).map(Instant::ofEpochSecond));
    return depth == 0
        ? plain
        : Arbitraries.oneOf(
            plain, value(depth - 1).list().ofMaxSize(3), table(depth - 1).map(FieldTable::of));
  }

  private static Frame frame(int type, Method method, int channel, byte[] payload) {
    boolean isMethod = type == RawClient.METHOD;
    return new Frame(
        FrameLog.line(
            isMethod ? method : type == RawClient.HEADER ? "header" : "body", channel, payload),
        HexFormat.of()
            .formatHex(
                RawClient.frame(
                    type,
                    channel,
                    isMethod
                        ? new Encoder().putInt(method.id()).putRaw(payload).toBytes()
                        : payload)));
  }

  private static byte[] stream(List<Frame> frames) {
    return HexFormat.of().parseHex(frames.stream().map(Frame::hex).collect(Collectors.joining()));
  }

  private static List<Object> fields(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    return List.of((short) in.getShort(), in.getName(), in.getLong(), in.getTable());
  }

  private static byte[] damage(byte[] bytes, int at, byte value) {
    byte[] damaged = bytes.clone();
    damaged[Math.floorMod(at, bytes.length)] = value;
    return damaged;
  }
}
