package io.leveret.bench.load;

import io.leveret.bench.wire.Publish;
import io.leveret.bench.wire.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * What a flow of messages looks like. The defaults are one publisher, one queue and one consumer.
 */
public final class Shape {
  /**
   * Declares what the flow needs beyond its queues, and returns the publishes to take turns with.
   */
  public interface Routing {
    List<Publish> declare(Wire wire, String name, Shape shape) throws IOException;
  }

  int size;
  boolean persistent;
  int publishers = 1;
  int consumers = 1;
  int queues = 1;
  int copies = 1;
  int prefetch = 2_000;
  int ackEvery;
  int confirmWindow;
  int transactionSize;
  long backlog;
  boolean ordered = true;
  boolean secure;
  boolean waitsInQueue;
  Map<String, ?> queueArguments = Map.of();
  Map<String, ?> consumerArguments = Map.of();
  Routing routing = Routings::direct;

  public Shape(int size) {
    this.size = size;
    this.backlog = Math.min(20_000, (64 << 20) / size);
  }

  /** Makes the messages persistent, with so many unconfirmed at most. */
  public Shape confirmed(int window) {
    persistent = true;
    confirmWindow = window;
    return this;
  }

  /** Makes the messages persistent, with so many in each transaction. */
  public Shape transacted(int messages) {
    persistent = true;
    transactionSize = messages;
    return this;
  }

  public Shape ackEvery(int deliveries) {
    ackEvery = deliveries;
    return this;
  }

  public Shape prefetch(int deliveries) {
    prefetch = deliveries;
    return this;
  }

  /** Limits the messages that are published and not yet delivered. */
  public Shape backlog(long messages) {
    backlog = messages;
    return this;
  }

  public Shape spread(int publisherCount, int queueCount, int consumerCount) {
    publishers = publisherCount;
    queues = queueCount;
    consumers = consumerCount;
    return this;
  }

  /** Sends each message to so many queues. */
  public Shape fannedOut(int queueCount) {
    queues = queueCount;
    copies = queueCount;
    return this;
  }

  public Shape unordered() {
    ordered = false;
    return this;
  }

  public Shape overTls() {
    secure = true;
    return this;
  }

  public Shape queues(Map<String, ?> arguments) {
    queueArguments = arguments;
    return this;
  }

  public Shape consumers(Map<String, ?> arguments) {
    consumerArguments = arguments;
    return this;
  }

  public Shape routed(Routing how) {
    routing = how;
    return this;
  }
}
