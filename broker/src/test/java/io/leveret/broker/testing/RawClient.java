package io.leveret.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Speaks AMQP frame by frame, so that it can also say what no real client would. */
public final class RawClient implements AutoCloseable {
  public static final int METHOD = 1;
  public static final int HEADER = 2;
  public static final int BODY = 3;
  public static final int HEARTBEAT = 8;
  public static final short TICKET = 0;
  public static final int FRAME_MAX = 131_072;

  /** A method from the broker, with its content if it has any. */
  public record Reply(int channel, Method method, List<Object> fields, Message content) {
    @Override
    public String toString() {
      return method + " " + fields;
    }
  }

  private final Socket socket;
  private final DataInputStream in;
  private int heartbeats;

  /** Connects, and says nothing. */
  public RawClient(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(30_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** Connects as guest, and opens channel 1. */
  public static RawClient open(int port) throws IOException {
    return new RawClient(port).logIn().tune(2047, FRAME_MAX, 0).openVhost();
  }

  public RawClient greet() throws IOException {
    write(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});
    expect(Method.CONNECTION_START);
    return this;
  }

  public RawClient logIn() throws IOException {
    return logIn("consumer_cancel_notify");
  }

  public RawClient logIn(String capability) throws IOException {
    FieldTable capabilities = FieldTable.of(Map.of(capability, true));
    greet()
        .send(
            0,
            Method.CONNECTION_START_OK,
            FieldTable.of(Map.of("capabilities", capabilities)),
            "PLAIN",
            "\0guest\0guest".getBytes(UTF_8),
            "en_US");
    expect(Method.CONNECTION_TUNE);
    return this;
  }

  public RawClient tune(int channels, int frameBytes, int heartbeatSeconds) throws IOException {
    send(0, Method.CONNECTION_TUNE_OK, (short) channels, frameBytes, (short) heartbeatSeconds);
    return this;
  }

  /** Ends the handshake, and opens channel 1. */
  public RawClient openVhost() throws IOException {
    send(0, Method.CONNECTION_OPEN, "/", "", bits());
    expect(Method.CONNECTION_OPEN_OK);
    send(1, Method.CHANNEL_OPEN, "");
    expect(Method.CHANNEL_OPEN_OK);
    return this;
  }

  public static byte bits(boolean... flags) {
    return (byte) IntStream.range(0, flags.length).map(i -> flags[i] ? 1 << i : 0).sum();
  }

  /** Encodes a method. Each field's Java type gives its type on the wire. */
  public static byte[] method(int channel, Method method, Object... fields) {
    Encoder out = new Encoder().putInt(method.id());
    for (Object field : fields) {
      if (field instanceof Byte number) {
        out.putByte(number);
      } else if (field instanceof Short number) {
        out.putShort(number);
      } else if (field instanceof Integer number) {
        out.putInt(number);
      } else if (field instanceof Long number) {
        out.putLong(number);
      } else if (field instanceof String text) {
        out.putShortString(text);
      } else {
        out.putLongBytes(field instanceof FieldTable table ? table.encoded() : (byte[]) field);
      }
    }
    return frame(METHOD, channel, out.toBytes());
  }

  public static byte[] header(int channel, long bodyBytes, byte[] properties) {
    return frame(
        HEADER,
        channel,
        new Encoder().putInt(60 << 16).putLong(bodyBytes).putRaw(properties).toBytes());
  }

  public static byte[] frame(int type, int channel, byte[] payload) {
    return new Encoder()
        .putByte(type)
        .putShort(channel)
        .putLongBytes(payload)
        .putByte(0xCE)
        .toBytes();
  }

  public static byte[] join(byte[]... parts) {
    Encoder out = new Encoder();
    Stream.of(parts).forEach(out::putRaw);
    return out.toBytes();
  }

  public void send(int channel, Method method, Object... fields) throws IOException {
    write(method(channel, method, fields));
  }

  public void write(byte[]... parts) throws IOException {
    socket.getOutputStream().write(join(parts));
  }

  public Reply expect(Method method) throws IOException {
    Reply reply = next();
    if (reply.method() != method) {
      throw new AssertionError("expected " + method + ", got " + reply);
    }
    return reply;
  }

  /** Reads the next method, and counts the heartbeats before it. */
  public Reply next() throws IOException {
    Frame frame = nextFrame();
    Method method = Method.of(frame.payload.getInt());
    List<Object> fields = new ArrayList<>();
    for (char type : signature(method).toCharArray()) {
      fields.add(
          switch (type) {
            case 'b' -> frame.payload.getByte();
            case 's' -> frame.payload.getShort();
            case 'i' -> frame.payload.getInt();
            case 'l' -> frame.payload.getLong();
            default -> frame.payload.getShortString();
          });
    }
    boolean hasContent =
        List.of(Method.BASIC_DELIVER, Method.BASIC_GET_OK, Method.BASIC_RETURN, Method.JMS_DELIVER)
            .contains(method);
    return new Reply(frame.channel, method, fields, hasContent ? content() : null);
  }

  public int heartbeats() {
    return heartbeats;
  }

  /** Reads until the broker hangs up. */
  public byte[] rest() throws IOException {
    return in.readAllBytes();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private Message content() throws IOException {
    Decoder header = nextFrame().payload;
    header.getInt();
    long size = header.getLong();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    while (body.size() < size) {
      body.writeBytes(remainder(nextFrame().payload));
    }
    return new Message(
        Address.of("", ""), MessageProperties.decode(remainder(header)), body.toByteArray());
  }

  private static byte[] remainder(Decoder in) {
    Encoder out = new Encoder();
    while (in.hasMore()) {
      out.putByte(in.getByte());
    }
    return out.toBytes();
  }

  private record Frame(int channel, Decoder payload) {}

  private Frame nextFrame() throws IOException {
    while (true) {
      int type = in.readUnsignedByte();
      Frame frame = new Frame(in.readUnsignedShort(), new Decoder(in.readNBytes(in.readInt())));
      if (in.readUnsignedByte() != 0xCE) {
        throw new AssertionError("a frame from the broker does not end as it should");
      } else if (type != HEARTBEAT) {
        return frame;
      }
      heartbeats++;
    }
  }

  /** Gives a letter for each field: byte, short, int, long or text. */
  private static String signature(Method method) {
    return switch (method) {
      case CONNECTION_CLOSE, CHANNEL_CLOSE -> "stss";
      case CONNECTION_TUNE -> "sis";
      case QUEUE_DECLARE_OK -> "tii";
      case QUEUE_PURGE_OK, QUEUE_DELETE_OK -> "i";
      case BASIC_CONSUME_OK, BASIC_CANCEL_OK -> "t";
      case BASIC_CANCEL -> "tb";
      case BASIC_RETURN -> "sttt";
      case BASIC_DELIVER -> "tlbtt";
      case BASIC_GET_OK -> "lbtti";
      case BASIC_ACK, BASIC_NACK -> "lb";
      default -> "";
    };
  }
}
