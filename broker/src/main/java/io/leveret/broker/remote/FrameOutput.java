package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.amqp.wire.Frames;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Gathers frames, and writes them in batches. A caller that is about to wait for an answer writes
 * them itself, which saves a hand-over; the rest is left to the writer thread. Thread-safe.
 */
final class FrameOutput {
  private static final int FIRST_BYTES = 8 << 10;
  private static final int MAX_KEPT_BYTES = 2 << 20;

  /** After a write of this many methods more are likely, and worth a short wait. */
  private static final int BURST = 8;

  private static final long LINGER_NS = 200_000;
  private static final long ACK_GAP_NS = 1_000_000;

  private final OutputStream stream;
  private final Socket socket;
  private final ReentrantLock writing = new ReentrantLock();
  private ByteBuffer filling = ByteBuffer.allocate(FIRST_BYTES);
  private ByteBuffer spare = ByteBuffer.allocate(FIRST_BYTES);
  private int methods;
  private int maxFrameBytes = 4096;
  private volatile boolean due;
  private volatile boolean acksDue;
  private volatile @Nullable Thread writer;

  FrameOutput(OutputStream stream, Socket socket) {
    this.stream = stream;
    this.socket = socket;
  }

  synchronized void limitFrames(int bytes) {
    maxFrameBytes = bytes;
  }

  synchronized void protocolHeader() {
    filling.putLong(Frames.PROTOCOL_HEADER);
  }

  synchronized void heartbeat() {
    start(Frames.HEARTBEAT, 0, 0).put(Frames.END);
  }

  synchronized void method(int channel, Method method, Encoder arguments) {
    byte[] bytes = arguments.toBytes();
    checkFits(bytes.length, "the arguments of " + method.name());
    methods++;
    start(Frames.METHOD, channel, 4 + bytes.length).putInt(method.id()).put(bytes).put(Frames.END);
  }

  /** Refuses a message that would make the broker close the connection. */
  void checkFits(Message message) {
    checkFits(message.properties().encoded().length, "a message's properties");
  }

  synchronized void publish(int channel, Message message, boolean mandatory) {
    byte[] address = message.address().encoded();
    byte[] properties = message.properties().encoded();
    byte[] body = message.body();
    methods++;
    start(Frames.METHOD, channel, 7 + address.length)
        .putInt(Method.BASIC_PUBLISH.id())
        .putShort((short) 0)
        .put(address)
        .put((byte) (mandatory ? 1 : 0))
        .put(Frames.END);
    start(Frames.HEADER, channel, 12 + properties.length)
        .putInt(Method.BASIC_PUBLISH.classId() << 16)
        .putLong(body.length)
        .put(properties)
        .put(Frames.END);
    for (int from = 0, size; from < body.length; from += size) {
      size = Math.min(maxFrameBytes - Frames.OVERHEAD_BYTES, body.length - from);
      start(Frames.BODY, channel, size).put(body, from, size).put(Frames.END);
    }
  }

  /** Writes on this thread, unless another is writing. */
  void flush() {
    if (write() < 0) {
      flushSoon();
    }
  }

  void flushSoon() {
    if (!due) {
      due = true;
      LockSupport.unpark(writer);
    }
  }

  /**
   * Does the same for acks that nothing waits for. Those that follow one closely go together, or
   * along with any other flush.
   */
  void flushAcks() {
    if (!acksDue) {
      acksDue = true;
      LockSupport.unpark(writer);
    }
  }

  /** Does one round of the writer thread's work, which waits for at most so long. */
  void serve(long maxWaitNs) {
    writer = Thread.currentThread();
    if (!due && !acksDue) {
      LockSupport.parkNanos(this, maxWaitNs);
    }
    boolean onlyAcks = acksDue && !due;
    int written;
    writing.lock();
    try {
      due = false;
      acksDue = false;
      written = write();
    } finally {
      writing.unlock();
    }
    if (onlyAcks && written > 0) {
      acksDue = true;
      if (!due) {
        LockSupport.parkNanos(this, ACK_GAP_NS);
      }
    } else if (written >= BURST) {
      due = true;
      LockSupport.parkNanos(this, LINGER_NS);
    }
  }

  /** Returns the number of methods written, or -1 if another thread is writing. */
  private int write() {
    if (!writing.tryLock()) {
      return -1;
    }
    try {
      ByteBuffer full;
      int count;
      synchronized (this) {
        full = filling;
        filling = spare;
        count = methods;
        methods = 0;
      }
      int bytes = full.position();
      spare = full.capacity() > MAX_KEPT_BYTES ? ByteBuffer.allocate(FIRST_BYTES) : full.clear();
      if (bytes > 0) {
        stream.write(full.array(), full.arrayOffset(), bytes);
      }
      return count;
    } catch (IOException e) {
      Wire.closeQuietly(socket); // The reader then reports the loss.
      return 0;
    } finally {
      writing.unlock();
    }
  }

  private void checkFits(int bytes, String what) {
    if (bytes + Frames.HEADER_OVERHEAD_BYTES > maxFrameBytes) {
      throw PRECONDITION_FAILED.because(
          "%s take %d bytes, and a frame holds %d".formatted(what, bytes, maxFrameBytes));
    }
  }

  private ByteBuffer start(int type, int channel, int size) {
    if (filling.remaining() < size + Frames.OVERHEAD_BYTES) {
      int needed = filling.position() + size + Frames.OVERHEAD_BYTES;
      filling = ByteBuffer.allocate(needed + needed / 2).put(filling.flip());
    }
    return filling.put((byte) type).putShort((short) channel).putInt(size);
  }
}
