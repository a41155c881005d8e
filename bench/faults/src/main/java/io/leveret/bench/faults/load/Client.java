package io.leveret.bench.faults.load;

import com.rabbitmq.client.ShutdownSignalException;
import io.leveret.bench.faults.history.History;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/** Does one job through one node, and connects again whenever it must. */
final class Client {
  private static final long RETRY_MS = 200;

  /** Works for as long as the client is running, and notes each step. */
  interface Job {
    void run(Session session, Client client)
        throws IOException, InterruptedException, TimeoutException;
  }

  final Thread thread;
  private final History history;
  private volatile boolean running = true;
  private volatile long steppedMs;

  Client(History history, String name, int node, Job job) {
    this.history = history;
    this.thread = new Thread(() -> work(name, node, job), name + " on n" + node);
  }

  boolean isRunning() {
    return running;
  }

  void stop() {
    running = false;
  }

  void step() {
    steppedMs = history.nowMs();
  }

  boolean hasSteppedSince(long ms) {
    return steppedMs > ms;
  }

  private void work(String name, int node, Job job) {
    try {
      while (running) {
        try (Session session = new Session(history, name, node)) {
          attend(session, job);
        } catch (IOException | TimeoutException | ShutdownSignalException down) {
          Thread.sleep(RETRY_MS);
        }
      }
    } catch (InterruptedException | RuntimeException e) {
      history.complain(thread.getName() + " failed: " + e);
    }
  }

  private void attend(Session session, Job job) throws InterruptedException {
    try {
      job.run(session, this);
    } catch (IOException | TimeoutException | ShutdownSignalException e) {
      history.lose(session.link, String.valueOf(e.getCause() == null ? e : e.getCause()));
    }
  }
}
