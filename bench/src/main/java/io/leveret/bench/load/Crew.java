package io.leveret.bench.load;

import io.leveret.bench.wire.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The threads and connections of one measurement. A failure on any thread fails it. */
public final class Crew implements Closeable {
  /** Work that may fail. */
  public interface Task {
    void run() throws IOException, InterruptedException;
  }

  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(60);

  private final List<Wire> wires = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  public Wire own(Wire wire) {
    wires.add(wire);
    return wire;
  }

  public Thread start(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException | InterruptedException | RuntimeException e) {
                failure.compareAndSet(null, e);
              }
            });
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
    return thread;
  }

  /** Lets the work warm up, and returns its rate a second in each of some slices of time. */
  public double[] measure(Timing timing, LongSupplier count)
      throws IOException, InterruptedException {
    Thread.sleep(timing.warmUpMs());
    double[] rates = new double[timing.slices()];
    for (int i = 0; i < rates.length; i++) {
      long before = count.getAsLong();
      long startNs = System.nanoTime();
      Thread.sleep(timing.sliceMs());
      rates[i] = (count.getAsLong() - before) * 1e9 / (System.nanoTime() - startNs);
      check();
    }
    return rates;
  }

  /** Waits for something, for as long as a count keeps moving. */
  public void await(BooleanSupplier done, LongSupplier progress)
      throws IOException, InterruptedException {
    long seen = -1;
    for (long sinceNs = 0; !done.getAsBoolean(); Thread.sleep(1)) {
      check();
      if (progress.getAsLong() != seen) {
        seen = progress.getAsLong();
        sinceNs = System.nanoTime();
      } else if (System.nanoTime() - sinceNs > PATIENCE_NS) {
        throw new IOException("messages are missing: nothing has come for a minute");
      }
    }
    check();
  }

  private void check() throws IOException {
    if (failure.get() != null) {
      throw new IOException(failure.get());
    }
  }

  @Override
  public void close() throws IOException {
    for (Wire wire : wires) {
      wire.close();
    }
    threads.forEach(Thread::interrupt);
  }
}
