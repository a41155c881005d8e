package io.leveret.bench.soak.load;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Runs each client over and over, on a new connection. Only an outage excuses a failure. */
public final class Clients {
  interface Client {
    void run(Link link) throws Exception;
  }

  final int port;
  private final Queue<String> failures = new ConcurrentLinkedQueue<>();
  private final AtomicInteger connections = new AtomicInteger();

  /** Odd during an outage. */
  private final AtomicInteger era = new AtomicInteger();

  public Clients(int port) {
    this.port = port;
  }

  public void beginOutage() {
    era.incrementAndGet();
  }

  public void endOutage() {
    era.incrementAndGet();
  }

  public int connections() {
    return connections.get();
  }

  public List<String> breaches() {
    return new ArrayList<>(failures).stream().distinct().limit(20).toList();
  }

  void start(String name, int pauseMs, Client client) {
    Thread thread = new Thread(() -> repeat(name, pauseMs, client), name);
    thread.setDaemon(true);
    thread.start();
  }

  private void repeat(String name, int pauseMs, Client client) {
    while (true) {
      int began = era.get();
      try (Link link = new Link(port)) {
        connections.incrementAndGet();
        client.run(link);
      } catch (Exception e) {
        if (began % 2 == 0 && began == era.get()) {
          failures.add(name + " failed while the broker was up: " + e + ", " + e.getCause());
        }
      }
      LockSupport.parkNanos(pauseMs * 1_000_000L);
    }
  }
}
