package io.leveret.bench.load;

import io.leveret.bench.wire.Publish;
import io.leveret.bench.wire.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The ways in which workloads get their messages to their queues. Each declares one exchange. */
public final class Routings {
  private Routings() {}

  static List<Publish> direct(Wire wire, String name, Shape shape) throws IOException {
    wire.declareExchange(name, "direct", Map.of());
    List<Publish> publishes = new ArrayList<>();
    for (int q = 0; q < shape.queues; q++) {
      wire.bind(Flow.queue(name, q), name, "order.eu.created" + q, Map.of());
      publishes.add(new Publish(name, "order.eu.created" + q, shape.size, shape.persistent));
    }
    return publishes;
  }

  /** Every queue matches, among 1,000 bindings that do not. */
  static Shape.Routing topic(int routingKeys) {
    return (wire, name, shape) -> {
      wire.declareExchange(name, "topic", Map.of());
      for (int q = 0; q < shape.queues; q++) {
        wire.bind(Flow.queue(name, q), name, "order.*.created.#", Map.of());
      }
      for (int i = 0; i < 1_000; i++) {
        wire.bind(Flow.queue(name, 0), name, "order.*.k" + i + ".#", Map.of());
      }
      return IntStream.range(0, routingKeys)
          .mapToObj(
              i -> new Publish(name, "order.eu" + i + ".created", shape.size, shape.persistent))
          .toList();
    };
  }

  /** One of 100 bindings matches. */
  static List<Publish> byHeaders(Wire wire, String name, Shape shape) throws IOException {
    wire.declareExchange(name, "headers", Map.of());
    List<Publish> publishes = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      wire.bind(
          Flow.queue(name, i % shape.queues),
          name,
          "b" + i,
          Map.of("x-match", "all", "kind", "order", "region", "r" + i));
      publishes.add(
          new Publish(
              name,
              "",
              shape.size,
              shape.persistent,
              Map.of("kind", "order", "region", "r" + i, "trace", "t" + i),
              -1));
    }
    return publishes;
  }

  /** No two messages in a row have the same headers or priority. */
  static Shape.Routing varied(int headers, int priorities) {
    return (wire, name, shape) -> {
      direct(wire, name, shape);
      return IntStream.range(0, 50)
          .mapToObj(
              i ->
                  new Publish(
                      name,
                      "order.eu.created0",
                      shape.size,
                      shape.persistent,
                      IntStream.range(0, headers)
                          .boxed()
                          .collect(Collectors.toMap(h -> "header-" + h, h -> "value-" + i * h)),
                      priorities == 0 ? -1 : i * 7 % priorities))
          .toList();
    };
  }

  /**
   * Messages wait in another queue until they expire, which is also RabbitMQ's way to delay them.
   */
  static Shape.Routing expiring(int ttlMs) {
    return (wire, name, shape) -> {
      direct(wire, name, shape);
      shape.waitsInQueue = true;
      wire.declareQueue(
          name,
          Map.of(
              "x-message-ttl",
              ttlMs,
              "x-dead-letter-exchange",
              name,
              "x-dead-letter-routing-key",
              "order.eu.created0"));
      return List.of(new Publish("", name, shape.size, shape.persistent));
    };
  }

  public static Shape.Routing delayed(int delayMs) {
    return (wire, name, shape) -> {
      wire.declareExchange(name, "x-delayed-message", Map.of("x-delayed-type", "direct"));
      wire.bind(Flow.queue(name, 0), name, "", Map.of());
      return List.of(
          new Publish(name, "", shape.size, shape.persistent, Map.of("x-delay", delayMs), -1));
    };
  }
}
