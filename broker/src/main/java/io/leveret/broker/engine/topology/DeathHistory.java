package io.leveret.broker.engine.topology;

import io.leveret.broker.engine.queue.Departure;
import io.leveret.broker.engine.routing.Route;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The {@code x-death} headers, in which a dead letter carries where and why it died. */
final class DeathHistory {
  private static final String HEADER = "x-death";

  private DeathHistory() {}

  /** Returns the message with one more death on record, and without its TTL. */
  static Message record(Departure departure, String queue, long nowMs) {
    Message message = departure.message();
    String reason = name(departure.reason());
    List<FieldTable> deaths = deaths(message);
    FieldTable headers = message.properties().headers();
    if (deaths.isEmpty()) {
      headers = summarise(headers, "x-first-death-", reason, queue, message);
    }
    FieldTable earlier =
        deaths.stream()
            .filter(death -> queue.equals(death.get("queue")) && reason.equals(death.get("reason")))
            .findFirst()
            .orElse(null);
    deaths.remove(earlier);
    deaths.add(
        0,
        earlier != null && earlier.get("count") instanceof Number count
            ? earlier.with("count", count.longValue() + 1)
            : firstDeath(message, reason, queue, nowMs));
    headers = summarise(headers, "x-last-death-", reason, queue, message).with(HEADER, deaths);
    if (departure.entry().failure() != null) {
      headers = headers.with("x-exception", departure.entry().failure());
    }
    return message.withProperties(
        message.properties().toBuilder().headers(headers).expiration(null).build());
  }

  /** Tells whether entering a queue would close a cycle in which no client rejected the message. */
  static boolean closesCycle(Message message, String queue) {
    for (FieldTable death : deaths(message)) {
      if (name(Departure.Reason.REJECTED).equals(death.get("reason"))) {
        return false;
      } else if (queue.equals(death.get("queue"))) {
        return true;
      }
    }
    return false;
  }

  static boolean hasPassedDeliveryLimit(Message message) {
    return deaths(message).stream()
        .anyMatch(death -> name(Departure.Reason.DELIVERY_LIMIT).equals(death.get("reason")));
  }

  private static FieldTable firstDeath(Message message, String reason, String queue, long nowMs) {
    Map<String, Object> death = new LinkedHashMap<>();
    death.put("count", 1L);
    death.put("reason", reason);
    death.put("queue", queue);
    death.put("time", Instant.ofEpochMilli(nowMs));
    death.put("exchange", message.address().exchange());
    death.put("routing-keys", Route.keys(message));
    String expiration = message.properties().expiration();
    if (expiration != null) {
      death.put("original-expiration", expiration);
    }
    return FieldTable.of(death);
  }

  private static FieldTable summarise(
      FieldTable headers, String prefix, String reason, String queue, Message message) {
    return headers
        .with(prefix + "reason", reason)
        .with(prefix + "queue", queue)
        .with(prefix + "exchange", message.address().exchange());
  }

  /** Returns the deaths, newest first. */
  private static List<FieldTable> deaths(Message message) {
    List<FieldTable> deaths = new ArrayList<>();
    if (message.properties().headers().get(HEADER) instanceof List<?> recorded) {
      recorded.stream()
          .filter(FieldTable.class::isInstance)
          .forEach(death -> deaths.add((FieldTable) death));
    }
    return deaths;
  }

  private static String name(Departure.Reason reason) {
    return reason.name().toLowerCase(Locale.ROOT);
  }
}
