package io.leveret.broker.cluster.net;

import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Feeds a stranger's bytes to both ends of the greeting. Neither may trust it, or break. */
public final class GreetingFuzzer {
  private static final Identity SELF = new Identity("a", "127.0.0.1:1", 1, 1, 1, 0);
  private static final Secret SECRET = new Secret("which no input knows");
  private static Network network;

  private GreetingFuzzer() {}

  public static void fuzzerInitialize() {
    network = new Network("unused", false, () -> SELF, Runnable::run);
  }

  public static void fuzzerTearDown() {
    network.close();
  }

  public static List<byte[]> samples() {
    byte[] hello = SELF.writeTo(new Encoder().putEnum(Purpose.RELAY).putShortString("a")).toBytes();
    byte[] random = new byte[32];
    return List.of(
        framed(new Encoder().putLongBytes(random).putLongBytes(hello).putLongBytes(random)),
        framed(
            new Encoder().putInt(Network.PROTOCOL).putLongBytes(random),
            new Encoder().putLongBytes(hello).putLongBytes(random)));
  }

  private static byte[] framed(Encoder... frames) {
    Encoder out = new Encoder();
    List.of(frames).forEach(frame -> out.putLongBytes(frame.toBytes()));
    return out.toBytes();
  }

  public static void fuzzerTestOneInput(byte[] data) {
    feed(data, line -> new Answering(line, SECRET, network, GreetingTest.OPEN_DOOR));
    Network.Outcome ignored = GreetingTest.into(new CompletableFuture<>());
    feed(data, line -> new Calling(line, SECRET, SELF, "b", Purpose.PEER, ignored));
  }

  private static void feed(byte[] data, Function<Line, Line.Listener> greeting) {
    EmbeddedChannel channel =
        new EmbeddedChannel() {
          @Override
          public SocketAddress remoteAddress() {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
          }
        };
    Line line = new Line(channel);
    line.listen(greeting.apply(line));
    channel.pipeline().addLast(line);
    int step = 1 + data.length % 61;
    for (int at = 0; at < data.length && line.isOpen(); at += step) {
      channel.writeInbound(Unpooled.wrappedBuffer(data, at, Math.min(step, data.length - at)));
    }
    line.closeUnlessTrusted();
    boolean trusted = line.isOpen();
    channel.finishAndReleaseAll();
    if (trusted || !(line.failure() == null || line.failure() instanceof MalformedDataException)) {
      throw new AssertionError("it was trusted, or not clearly refused", line.failure());
    }
  }
}
