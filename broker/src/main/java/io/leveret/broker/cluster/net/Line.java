package io.leveret.broker.cluster.net;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection between two nodes, as frames. Its listener runs on its event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the connection.
public final class Line extends ChannelInboundHandlerAdapter {
  private static final System.Logger LOG = System.getLogger(Line.class.getName());
  private static final int MAX_GREETING_BYTES = 4 << 10;

  /** Hears what happens on a line. */
  public interface Listener {
    void frame(Decoder in);

    /** The frames that had come have all been passed on. */
    default void caughtUp() {}

    default void writable() {}

    void closed();
  }

  final Channel channel;
  private final ByteBuffer length = ByteBuffer.allocate(Integer.BYTES);
  private @Nullable ByteBuffer frame;
  private Listener listener;
  private volatile @Nullable Identity peer;
  private @Nullable Throwable failure;
  private volatile long heardNs = System.nanoTime();

  @SuppressWarnings("NullAway.Init") // A greeting listens before the channel is active.
  Line(Channel channel) {
    this.channel = channel;
  }

  public Identity peer() {
    return requireNonNull(peer);
  }

  public EventLoop loop() {
    return channel.eventLoop();
  }

  /** Replaces the listener. Call it on the loop. */
  public void listen(Listener next) {
    listener = next;
  }

  /** Sends buffers, which must not change afterwards, as one frame. Call it on the loop. */
  public void send(List<ByteBuffer> parts) {
    int bytes = 0;
    for (ByteBuffer part : parts) {
      bytes += part.remaining();
    }
    ByteBuf out = channel.alloc().ioBuffer(Integer.BYTES + bytes).writeInt(bytes);
    for (ByteBuffer part : parts) {
      out.writeBytes(part.array(), part.arrayOffset() + part.position(), part.remaining());
    }
    channel.writeAndFlush(out, channel.voidPromise());
  }

  public void send(Encoder whole) {
    send(List.of(whole.view()));
  }

  /** Tells whether the other end keeps up with what is sent. */
  public boolean isWritable() {
    return channel.isWritable();
  }

  public boolean isOpen() {
    return channel.isActive();
  }

  public long silentMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - heardNs);
  }

  public void close() {
    channel.close();
  }

  void trust(Identity proven) {
    peer = proven;
  }

  void closeUnlessTrusted() {
    if (peer == null) {
      close();
    }
  }

  @Nullable Throwable failure() {
    return failure;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf in = (ByteBuf) message;
    heardNs = System.nanoTime();
    try {
      while (in.isReadable() && channel.isActive()) {
        if (frame == null && fill(length, in)) {
          frame = allocate(length.getInt(0));
          length.clear();
        }
        if (frame != null && fill(frame, in)) {
          Decoder whole = new Decoder(frame.flip());
          frame = null;
          listener.frame(whole);
        }
      }
    } finally {
      in.release();
    }
  }

  private ByteBuffer allocate(int bytes) {
    if (bytes < 0 || (peer == null && bytes > MAX_GREETING_BYTES)) {
      throw new MalformedDataException("it does not speak as a Leveret node does");
    }
    return ByteBuffer.allocate(bytes);
  }

  private static boolean fill(ByteBuffer target, ByteBuf in) {
    int bytes = Math.min(target.remaining(), in.readableBytes());
    in.readBytes(target.array(), target.arrayOffset() + target.position(), bytes);
    return !target.position(target.position() + bytes).hasRemaining();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    listener.caughtUp();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      loop().execute(() -> listener.writable());
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    listener.closed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    failure = cause;
    boolean ours = peer != null && !(cause instanceof IOException);
    LOG.log(ours ? ERROR : DEBUG, "The connection to " + channel.remoteAddress() + " broke", cause);
    close();
  }
}
