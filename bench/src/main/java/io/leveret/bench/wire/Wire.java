package io.leveret.bench.wire;

import static io.leveret.bench.wire.Frames.id;
import static io.leveret.bench.wire.Frames.table;
import static io.leveret.bench.wire.Frames.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** One connection, logged in as guest, with channel 1 open. */
public final class Wire implements Closeable {
  static final int FRAME_BYTES = 131_072;

  private final SocketChannel plain;
  private final @Nullable Socket tls;
  private final ByteBuffer in;
  private final ByteBuffer payload;
  private int type;

  public Wire(Target target) throws IOException {
    this(target, false, 1 << 20);
  }

  /**
   * Connects.
   *
   * @param bufferBytes more than the largest frame that will come
   */
  public Wire(Target target, boolean secure, int bufferBytes) throws IOException {
    int port = secure ? target.tlsPort() : target.port();
    plain = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    plain.setOption(StandardSocketOptions.TCP_NODELAY, true);
    tls =
        secure
            ? ((SSLSocketFactory) SSLSocketFactory.getDefault())
                .createSocket(plain.socket(), "localhost", port, true)
            : null;
    in = buffer(bufferBytes).flip();
    payload = in.duplicate();
    write(ByteBuffer.wrap(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1}));
    read();
    send(
        0,
        10,
        11,
        out ->
            text(
                text(out.putInt(0), "PLAIN").putInt(12).put("\0guest\0guest".getBytes(UTF_8)),
                "en_US"));
    read();
    send(0, 10, 31, out -> out.putShort((short) 1).putInt(FRAME_BYTES).putShort((short) 0));
    send(0, 10, 40, out -> text(text(out, "/"), "").put((byte) 0));
    read();
    call(20, 10, out -> text(out, ""));
  }

  /** Returns a buffer of the kind that this connection moves fastest. */
  public ByteBuffer buffer(int bytes) {
    return tls != null || bytes < FRAME_BYTES / 2
        ? ByteBuffer.allocate(bytes)
        : ByteBuffer.allocateDirect(bytes);
  }

  public void declareExchange(String name, String kind, Map<String, ?> arguments)
      throws IOException {
    call(
        40,
        10,
        out -> table(text(text(out.putShort((short) 0), name), kind).put((byte) 2), arguments));
  }

  public void deleteExchange(String name) throws IOException {
    call(40, 20, out -> text(out.putShort((short) 0), name).put((byte) 0));
  }

  /** Declares a durable queue, and returns how many messages it has ready. */
  public int declareQueue(String name, Map<String, ?> arguments) throws IOException {
    ByteBuffer reply =
        call(50, 10, out -> table(text(out.putShort((short) 0), name).put((byte) 2), arguments));
    return reply.getInt(reply.position() + 1 + name.length());
  }

  public void deleteQueue(String name) throws IOException {
    call(50, 40, out -> text(out.putShort((short) 0), name).put((byte) 0));
  }

  public void bind(String queue, String exchange, String key, Map<String, ?> arguments)
      throws IOException {
    call(
        50,
        20,
        out ->
            table(
                text(text(text(out.putShort((short) 0), queue), exchange), key).put((byte) 0),
                arguments));
  }

  public void prefetch(int deliveries) throws IOException {
    call(60, 10, out -> out.putInt(0).putShort((short) deliveries).put((byte) 0));
  }

  /** Starts a consumer, whose tag is a number of four digits. */
  public void consume(String queue, int number, boolean noAck, Map<String, ?> arguments)
      throws IOException {
    String tag = String.format(Locale.ROOT, "%04d", number);
    call(
        60,
        20,
        out ->
            table(
                text(text(out.putShort((short) 0), queue), tag).put((byte) (noAck ? 2 : 0)),
                arguments));
  }

  /** Sends a method, and returns the fields of its answer. */
  public ByteBuffer call(int classId, int methodId, Consumer<ByteBuffer> fields)
      throws IOException {
    send(1, classId, methodId, fields);
    return expect(id(classId, methodId + 1));
  }

  /** Reads a method that has to be this one, and returns its fields. */
  public ByteBuffer expect(int methodId) throws IOException {
    ByteBuffer frame = read();
    if (type != 1 || frame.getInt() != methodId) {
      throw new IOException(
          "expected method "
              + (methodId >> 16)
              + "."
              + (short) methodId
              + ", got: "
              + UTF_8.decode(frame));
    }
    return frame;
  }

  /** Reads the content after a delivery, checks its size, and returns the id in its body. */
  public long content(int size) throws IOException {
    ByteBuffer header = read();
    if (header.getLong(header.position() + 4) != size) {
      throw new IOException("a message has the wrong size");
    }
    ByteBuffer first = read();
    long messageId = first.getLong(first.position());
    for (int left = size - first.remaining(); left > 0; ) {
      left -= read().remaining();
    }
    return messageId;
  }

  public void write(ByteBuffer bytes) throws IOException {
    if (tls != null) {
      tls.getOutputStream().write(bytes.array(), bytes.arrayOffset(), bytes.limit());
    }
    while (tls == null && bytes.hasRemaining()) {
      plain.write(bytes);
    }
  }

  public boolean hasFrame() {
    return in.remaining() >= 8 && in.remaining() >= 8 + in.getInt(in.position() + 3);
  }

  /** Says goodbye, and waits for the answer. Nothing else may be on its way. */
  public void closePolitely() throws IOException {
    send(0, 10, 50, out -> text(out.putShort((short) 200), "").putInt(0));
    expect(id(10, 51));
    close();
  }

  @Override
  public void close() throws IOException {
    plain.close();
  }

  private void send(int channel, int classId, int methodId, Consumer<ByteBuffer> fields)
      throws IOException {
    ByteBuffer out = ByteBuffer.allocate(1024);
    Frames.frame(out, 1, channel, bytes -> fields.accept(bytes.putInt(id(classId, methodId))));
    write(out.flip());
  }

  private ByteBuffer read() throws IOException {
    while (!hasFrame()) {
      in.compact();
      int count =
          tls == null
              ? plain.read(in)
              : tls.getInputStream()
                  .read(in.array(), in.arrayOffset() + in.position(), in.remaining());
      if (count < 0) {
        throw new EOFException("the broker closed the connection");
      }
      in.position(in.position() + (tls == null ? 0 : count)).flip();
    }
    int start = in.position();
    int end = start + 7 + in.getInt(start + 3);
    type = in.get(start);
    in.position(end + 1);
    return payload.limit(end).position(start + 7);
  }
}
