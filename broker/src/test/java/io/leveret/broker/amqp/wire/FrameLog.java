package io.leveret.broker.amqp.wire;

import io.leveret.broker.session.BrokerException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Writes down what a frame reader makes of a stream. */
final class FrameLog implements FrameHandler {
  private final List<String> frames = new ArrayList<>();
  private final StringBuilder body = new StringBuilder();
  private boolean ready;

  /**
   * Reads a stream that arrives in pieces of these sizes in turn, stopping once before each method.
   */
  static List<String> read(byte[] stream, int... pieceBytes) {
    FrameLog log = new FrameLog();
    FrameReader reader = new FrameReader(log);
    reader.add(Unpooled.copyLong(Frames.PROTOCOL_HEADER));
    try {
      for (int from = 0, piece = 0, size; from < stream.length; from += size) {
        size = Math.min(pieceBytes[piece++ % pieceBytes.length], stream.length - from);
        reader.add(Unpooled.copiedBuffer(stream, from, size));
        while (!reader.read()) {
          log.ready = true;
        }
      }
    } catch (BrokerException refusal) {
      log.frames.add(refusal.getMessage());
    }
    return log.frames;
  }

  static String line(Object kind, int channel, byte[] payload) {
    return kind + " " + channel + " " + HexFormat.of().formatHex(payload);
  }

  @Override
  public void protocolHeader(boolean supported) {}

  @Override
  public boolean isReadyFor(int channel, Method method) {
    return ready;
  }

  @Override
  public void method(int channel, Method method, ByteBuf arguments) {
    ready = false;
    frames.add(line(method, channel, ByteBufUtil.getBytes(arguments)));
  }

  @Override
  public void contentHeader(int channel, ByteBuf payload) {
    frames.add(line("header", channel, ByteBufUtil.getBytes(payload)));
  }

  @Override
  public void bodyPart(int channel, ByteBuf part) {
    body.append(ByteBufUtil.hexDump(part));
  }

  @Override
  public void bodyEnd(int channel) {
    frames.add(line("body", channel, HexFormat.of().parseHex(body)));
    body.setLength(0);
  }
}
