package io.leveret.broker.management.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.Mover;
import io.leveret.broker.engine.queue.Batch;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.json.MessageJson;
import io.leveret.broker.message.Message;
import io.leveret.broker.selector.Selector;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.session.Session;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Publishing, getting, browsing and searching messages, and showing the delayed ones. */
record MessagesApi(Context broker) {
  private static final int MAX_PUBLISH_BYTES =
      (int) Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 16);

  private static final int MAX_SHOWN = 1_000;
  private static final int PREVIEW_BYTES = 50_000;

  /** An answer ends with the message that takes it past this size. */
  private static final long MAX_ANSWER_BYTES = 8 << 20;

  private static final long SEARCH_NS = TimeUnit.SECONDS.toNanos(5);

  void addTo(Router router) {
    router.add(
        "POST /api/exchanges/:vhost/:name/publish",
        Role.MANAGEMENT,
        MAX_PUBLISH_BYTES,
        this::publish);
    router.add("POST /api/queues/:vhost/:name/get", Role.MANAGEMENT, this::get);
    router.add(
        "GET /api/queues/:vhost/:name/messages",
        Role.MANAGEMENT,
        request ->
            broker.inSession(
                request, session -> browse(session, request.path("name"), request.query())));
    router.add(
        "GET /api/queues/:vhost/:name/delayed",
        Role.MANAGEMENT,
        request -> delayed(request, Grant.Kind.QUEUE, broker.queue(request, "name")));
    router.add(
        "GET /api/exchanges/:vhost/:name/delayed",
        Role.MANAGEMENT,
        request ->
            delayed(request, Grant.Kind.EXCHANGE, broker.exchange(request, "name").waitingRoom()));
  }

  private JsonObject publish(Request request) {
    Message message =
        MessageJson.read(broker.exchange(request, "name").spec().name(), request.json());
    return broker.inSession(
        request,
        session -> {
          String alarm = broker.engine().alarm();
          if (alarm != null) {
            throw new HttpError(
                503, "unavailable", "The broker is " + alarm + ", and takes no messages");
          }
          try {
            Context.await(session.send(message, true, 0));
            return JsonObject.of("routed", true);
          } catch (BrokerException e) {
            if (e.code() != ReplyCode.NO_ROUTE) {
              throw e;
            }
            return JsonObject.of("routed", false);
          }
        });
  }

  /** Settles only once the answer has gone out, so that a client that leaves takes nothing. */
  private Response get(Request request) {
    Connection connection = broker.connect(request);
    try {
      Session session = connection.openSession();
      JsonObject asked = request.json();
      String mode = ackMode(asked);
      return Response.json(200, take(session, request.path("name"), asked))
          .withReceipt(
              sent -> {
                try (connection) {
                  settle(session, sent ? mode : "ack_requeue_true");
                }
                return completedFuture(null);
              });
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  private static String ackMode(JsonObject asked) {
    String mode = asked.text("ackmode");
    if (!mode.matches("(ack|reject)_requeue_(true|false)")) {
      throw new IllegalArgumentException(
          "'ackmode' must be ack_requeue_true, ack_requeue_false, reject_requeue_true or reject_requeue_false");
    }
    return mode;
  }

  private static List<JsonObject> take(Session session, String queue, JsonObject asked) {
    long count = asked.number("count");
    boolean base64 = asked.text("encoding").equals("base64");
    int truncate = asked.number("truncate", Integer.MAX_VALUE, 0, Integer.MAX_VALUE);
    List<JsonObject> got = new ArrayList<>();
    try (Reader reader =
        new Reader(session, SubscriptionSpec.of(queue, SubscriptionSpec.Mode.GET))) {
      long bytes = 0;
      for (Delivery next;
          got.size() < count && bytes < MAX_ANSWER_BYTES && (next = reader.next()) != null; ) {
        got.add(
            MessageJson.write(next.message(), truncate, base64)
                .put("redelivered", next.redelivered())
                .put("message_count", reader.backlog()));
        bytes += Batch.heapBytes(next.message(), 1);
      }
    }
    return got;
  }

  private static void settle(Session session, String mode) {
    switch (mode) {
      case "ack_requeue_false" -> session.ack(0, true);
      case "reject_requeue_false" -> session.nack(0, true, false);
      case "reject_requeue_true" -> session.nack(0, true, true);
      // Looking must not use up a message's deliveries, so it is put back uncounted.
      default -> new Mover(session).undo();
    }
  }

  /** Matches here and not in the queue, so that a search holds no lock. */
  private static JsonObject browse(Session session, String queue, JsonObject query) {
    int count = query.number("count", 20, 1, MAX_SHOWN);
    int offset = query.number("offset", 0, 0, Integer.MAX_VALUE);
    int truncate = query.number("truncate", PREVIEW_BYTES, 0, Integer.MAX_VALUE);
    String text = query.text("search", "").toLowerCase(Locale.ROOT);
    Selector selector = query.has("selector") ? Selector.compile(query.text("selector")) : null;
    List<JsonObject> found = new ArrayList<>();
    long seen = 0;
    long bytes = 0;
    long startNs = System.nanoTime();
    try (Reader reader =
        new Reader(session, SubscriptionSpec.of(queue, SubscriptionSpec.Mode.BROWSE))) {
      Delivery next;
      for (; (next = reader.next()) != null; seen++) {
        Message message = next.message();
        if (seen < offset) {
          startNs = System.nanoTime();
        } else if (found.size() == count
            || bytes > MAX_ANSWER_BYTES
            || System.nanoTime() - startNs > SEARCH_NS) {
          break;
        } else if ((selector == null || selector.matches(message, next.failedAttempts()))
            && contains(message, text)) {
          found.add(
              MessageJson.write(message, truncate, false)
                  .put("id", Reader.idOf(next))
                  .put("position", seen)
                  .put("redelivered", next.redelivered())
                  .put("failed_attempts", next.failedAttempts())
                  .put("enqueued_at", next.enqueuedAtMs()));
          bytes +=
              Math.min(message.body().length, truncate) + message.properties().encoded().length;
        }
      }
      return JsonObject.of("items", found).put("next_offset", next == null ? null : seen);
    }
  }

  private static boolean contains(Message message, String text) {
    return text.isEmpty()
        || Stream.of(
                new String(message.body(), UTF_8),
                message.address().routingKey(),
                MessageJson.properties(message.properties()).toString())
            .anyMatch(part -> part.toLowerCase(Locale.ROOT).contains(text));
  }

  private Object delayed(Request request, Grant.Kind kind, @Nullable MessageQueue queue) {
    broker.grant(request).check(Grant.Permission.READ, kind, request.path("name"));
    return queue == null
        ? List.of()
        : Context.await(queue.delayed(request.query().number("count", 20, 1, 100))).stream()
            .map(
                waiting ->
                    MessageJson.write(waiting.message(), PREVIEW_BYTES, false)
                        .put("due_at", waiting.dueMs()));
  }
}
