package io.leveret.it.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import io.leveret.it.server.Clients;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** Publishes numbers, each once, and connects again when the broker is back. */
public final class Load implements AutoCloseable {
  public final Queue<String> confirmed = new ConcurrentLinkedQueue<>();
  private final Thread thread = new Thread(this::run, "load");
  private final int port;
  private final int pauseMs;
  private final String exchange;
  private final String key;
  private volatile boolean closed;
  private int next;

  public Load(String queue) {
    this(Clients.AMQP_PORT, "", queue, 0, 20);
  }

  /** Starts at the first number, and pauses after each ten. */
  public Load(int port, String exchange, String key, int first, int pauseMs) {
    this.pauseMs = pauseMs;
    this.port = port;
    this.exchange = exchange;
    this.key = key;
    this.next = first;
    thread.start();
  }

  private void run() {
    while (!closed) {
      try (Connection connection = Clients.connect(port, "/")) {
        Channel channel = connection.createChannel();
        channel.confirmSelect();
        while (!closed) {
          publishBatch(channel);
          LockSupport.parkNanos(pauseMs * 1_000_000L);
        }
      } catch (IOException | TimeoutException | InterruptedException | ShutdownSignalException e) {
        LockSupport.parkNanos(50_000_000);
      }
    }
  }

  private void publishBatch(Channel channel)
      throws IOException, InterruptedException, TimeoutException {
    List<String> batch = new ArrayList<>();
    while (batch.size() < 10) {
      String number = "" + next++;
      batch.add(number);
      channel.basicPublish(exchange, key, Clients.TEXT, number.getBytes(UTF_8));
    }
    channel.waitForConfirmsOrDie(30_000);
    confirmed.addAll(batch);
  }

  @Override
  public void close() throws InterruptedException {
    closed = true;
    thread.join();
  }
}
