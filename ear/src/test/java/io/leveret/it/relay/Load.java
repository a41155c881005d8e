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

/** Publishes numbers to a queue, each once, and connects again when the broker is back. */
public final class Load implements AutoCloseable {
  public final Queue<String> confirmed = new ConcurrentLinkedQueue<>();
  private final Thread thread = new Thread(this::run, "load");
  private final String queue;
  private volatile boolean closed;
  private int next;

  public Load(String queue) {
    this.queue = queue;
    thread.start();
  }

  private void run() {
    while (!closed) {
      try (Connection connection = Clients.connect("/")) {
        Channel channel = connection.createChannel();
        channel.confirmSelect();
        while (!closed) {
          publishBatch(channel);
          LockSupport.parkNanos(20_000_000);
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
      channel.basicPublish("", queue, Clients.TEXT, number.getBytes(UTF_8));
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
