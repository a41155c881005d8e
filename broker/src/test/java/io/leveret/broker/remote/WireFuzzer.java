package io.leveret.broker.remote;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.MalformedDataException;
import io.leveret.broker.session.BrokerException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Gives a client any bytes as its broker's. It reads them or refuses them, and no call is left
 * waiting. Its socket is never connected.
 */
public final class WireFuzzer {
  private static final BrokerUri ADDRESS = BrokerUri.parseAll("amqp://127.0.0.1").get(0);

  private WireFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) throws Exception {
    readFrames(data);
    CompletableFuture<Void> asked = new CompletableFuture<>();
    InputStream onceAsked =
        new ByteArrayInputStream(data) {
          @Override
          public synchronized int read(byte[] into, int from, int length) {
            asked.join();
            return super.read(into, from, length);
          }
        };
    Socket socket = new Socket(Proxy.NO_PROXY);
    FrameInput in = new FrameInput(onceAsked);
    Wire wire =
        new Wire(
            ADDRESS,
            socket,
            in,
            new FrameOutput(OutputStream.nullOutputStream(), socket),
            true,
            9,
            0);
    List<CompletableFuture<?>> calls =
        List.of(
            wire.control().call(Method.BASIC_QOS, new Encoder()),
            wire.control().request(Method.JMS_SYNC, new Encoder()),
            wire.control().request(Method.JMS_SYNC, new Encoder()));
    asked.complete(null);
    wire.ended().get(30, SECONDS);
    if (!calls.stream().allMatch(CompletableFuture::isDone)) {
      throw new AssertionError("a call would wait for ever");
    }
  }

  static List<Method> readFrames(byte[] data) {
    List<Method> read = new ArrayList<>();
    FrameInput in = new FrameInput(new ByteArrayInputStream(data));
    try {
      while (true) {
        read.add(in.next().method());
      }
    } catch (IOException | MalformedDataException | BrokerException endedOrRefused) {
      return read;
    }
  }
}
