package io.leveret.bench.load;

import io.leveret.bench.wire.Frames;
import io.leveret.bench.wire.Publish;
import io.leveret.bench.wire.Target;
import io.leveret.bench.wire.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;

/**
 * Messages from publishers to consumers. Each has an id, and the flow fails unless every one
 * arrives, once, and where its shape says so in its publisher's order.
 */
public final class Flow implements Closeable {
  private static final int BATCH_BYTES = 64 << 10;
  private static final int PUBLISHER_SHIFT = 48;

  private final Target target;
  private final Shape shape;
  private final String name;
  private final List<Publish> publishes;
  private final Crew crew = new Crew();
  private final Semaphore room;
  private final LongAdder sent = new LongAdder();
  private final LongAdder delivered = new LongAdder();

  /** The ids that were sent, less those that arrived. */
  private final LongAdder balance = new LongAdder();

  private volatile boolean stopping;

  /** Declares the queues and their routes, or finds them there. */
  public Flow(Target target, Shape shape, String name) throws IOException {
    this.target = target;
    this.shape = shape;
    this.name = name;
    this.room = new Semaphore((int) Math.min(Integer.MAX_VALUE / 2, shape.backlog * shape.copies));
    try (Wire wire = new Wire(target.home())) {
      for (int q = 0; q < shape.queues; q++) {
        wire.declareQueue(queue(name, q), shape.queueArguments);
      }
      publishes = shape.routing.declare(wire, name, shape);
    }
  }

  static String queue(String name, int number) {
    return name + "-" + number;
  }

  /** Returns deliveries a second, with publishers and consumers both running. */
  public double[] steady(Timing timing) throws IOException, InterruptedException {
    startConsumers();
    List<Thread> publishers = startPublishers(Long.MAX_VALUE);
    double[] rates = crew.measure(timing, delivered::sum);
    stopping = true;
    crew.await(() -> publishers.stream().noneMatch(Thread::isAlive), delivered::sum);
    awaitArrival();
    return rates;
  }

  /** Has each publisher send so many, and returns messages a second until the last is confirmed. */
  public double fill(long each) throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    List<Thread> publishers = startPublishers(each);
    crew.await(() -> publishers.stream().noneMatch(Thread::isAlive), sent::sum);
    return sent.sum() * 1e9 / (System.nanoTime() - startNs);
  }

  /** Consumes what {@link #fill} sent, and returns deliveries a second. */
  public double drain() throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    startConsumers();
    awaitArrival();
    return delivered.sum() * 1e9 / (System.nanoTime() - startNs);
  }

  /** Deletes what was declared. */
  @Override
  public void close() throws IOException {
    crew.close();
    try (Wire wire = new Wire(target)) {
      for (int q = 0; q < shape.queues; q++) {
        wire.deleteQueue(queue(name, q));
      }
      wire.deleteExchange(name);
      if (shape.waitsInQueue) {
        wire.deleteQueue(name);
      }
    }
  }

  private void awaitArrival() throws IOException, InterruptedException {
    crew.await(() -> delivered.sum() >= sent.sum() * shape.copies, delivered::sum);
    if (delivered.sum() != sent.sum() * shape.copies || balance.sum() != 0) {
      throw new IOException("the messages that arrived are not those that were sent");
    }
  }

  private Wire connect() throws IOException {
    return crew.own(new Wire(target, shape.secure, shape.consumers > 10 ? 256 << 10 : 1 << 20));
  }

  private List<Thread> startPublishers(long each) throws IOException {
    List<Thread> threads = new ArrayList<>();
    for (int p = 0; p < shape.publishers; p++) {
      Wire wire = connect();
      Semaphore unconfirmed = new Semaphore(shape.confirmWindow);
      if (shape.confirmWindow > 0) {
        wire.call(85, 10, out -> out.put((byte) 0));
        crew.start(() -> readConfirms(wire, unconfirmed));
      } else if (shape.transactionSize > 0) {
        wire.call(90, 10, out -> {});
      }
      long firstId = (long) p << PUBLISHER_SHIFT;
      threads.add(crew.start(() -> publish(wire, firstId, each, unconfirmed)));
    }
    return threads;
  }

  private void publish(Wire wire, long firstId, long count, Semaphore unconfirmed)
      throws IOException, InterruptedException {
    int length = publishes.stream().mapToInt(Publish::length).max().orElseThrow();
    int most =
        shape.transactionSize > 0 ? shape.transactionSize : Math.max(1, BATCH_BYTES / length);
    ByteBuffer batch = wire.buffer(Math.max(BATCH_BYTES, most * length + 64));
    for (long done = 0; done < count && !stopping; ) {
      int messages = (int) Math.min(most, count - done);
      if (shape.confirmWindow > 0) {
        unconfirmed.acquire();
        int more = Math.min(messages - 1, unconfirmed.availablePermits());
        unconfirmed.acquire(more);
        messages = 1 + more;
      }
      room.acquire(messages * shape.copies);
      batch.clear();
      long ids = 0;
      for (int i = 0; i < messages; i++, done++) {
        publishes
            .get((int) (((firstId >> PUBLISHER_SHIFT) + done) % publishes.size()))
            .writeTo(batch, firstId + done);
        ids += fingerprint(firstId + done);
      }
      balance.add(ids * shape.copies);
      sent.add(messages);
      if (shape.transactionSize > 0) {
        Frames.method(batch, 90, 20, out -> {});
      }
      wire.write(batch.flip());
      if (shape.transactionSize > 0) {
        wire.expect(Frames.id(90, 21));
      }
    }
    unconfirmed.acquire(shape.confirmWindow);
  }

  private void readConfirms(Wire wire, Semaphore unconfirmed) {
    Set<Long> ahead = new HashSet<>();
    try {
      for (long through = 0; ; ) {
        ByteBuffer ack = wire.expect(Frames.id(60, 80));
        long before = through;
        long tag = ack.getLong();
        if (ack.get() != 0 || tag == through + 1) {
          through = Math.max(through, tag);
        } else {
          ahead.add(tag);
        }
        while (!ahead.isEmpty() && ahead.remove(through + 1)) {
          through++;
        }
        unconfirmed.release((int) (through - before));
      }
    } catch (IOException e) {
      // A broker may restart after a fill. A publisher that still waits will report it as missing.
    }
  }

  private void startConsumers() throws IOException {
    for (int c = 0; c < shape.consumers; c++) {
      Wire wire = connect();
      wire.prefetch(shape.prefetch);
      for (int q = c % shape.queues; q < shape.queues; q += shape.consumers) {
        wire.consume(queue(name, q), q, shape.ackEvery == 0, shape.consumerArguments);
      }
      crew.start(() -> consume(wire));
    }
  }

  private void consume(Wire wire) throws IOException {
    long[] nextId = new long[shape.queues * shape.publishers];
    ByteBuffer acks = wire.buffer(256 << 10);
    int batch = 0;
    long ids = 0;
    for (long count = 1; ; count++) {
      ByteBuffer deliver = wire.expect(Frames.id(60, 60));
      int queue = 0;
      for (int digits = deliver.get(); digits > 0; digits--) {
        queue = 10 * queue + deliver.get() - '0';
      }
      long tag = deliver.getLong();
      long id = wire.content(shape.size);
      int lane = queue * shape.publishers + (int) (id >> PUBLISHER_SHIFT);
      if (shape.ordered && id < nextId[lane]) {
        throw new IOException("message " + id + " is out of order");
      }
      nextId[lane] = id + 1;
      ids += fingerprint(id);
      if (shape.ackEvery > 0 && count % shape.ackEvery == 0) {
        Frames.ack(acks, tag, shape.ackEvery > 1);
      }
      if (++batch == 512 || !wire.hasFrame()) {
        wire.write(acks.flip());
        acks.clear();
        balance.add(-ids);
        delivered.add(batch);
        room.release(batch);
        batch = 0;
        ids = 0;
      }
    }
  }

  /** Not linear, so that a repeat and a loss do not cancel out in a sum. */
  private static long fingerprint(long id) {
    long spread = id * 0x9e37_79b9_7f4a_7c15L;
    return spread ^ spread >>> 29;
  }
}
