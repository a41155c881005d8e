package io.leveret.broker.engine.routing;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where one message goes. It is found by one walk over the exchanges, on one thread. */
public final class Route {
  public static final String DELAY_HEADER = "x-delay";
  private static final MessageQueue[] NO_QUEUES = {};

  /** What the walk looks names up in. */
  public interface Directory {
    @Nullable Exchange findExchange(String name);

    @Nullable MessageQueue findQueue(String name);
  }

  /** Watches a walk. */
  public interface Tracer {
    Tracer NONE = new Tracer() {};

    default void entered(Exchange exchange) {}

    default void followed(Link link) {}

    /** No binding matched, so the message goes on to the alternate exchange, if that exists. */
    default void fellBack(Exchange from, String alternate) {}
  }

  private final Tracer tracer;
  private final Directory directory;
  private final Message message;
  private final Set<MessageQueue> queues = new LinkedHashSet<>();
  private final List<Exchange> exchanges = new ArrayList<>(2);
  private @Nullable Set<Exchange> seen;
  private boolean followsFromAddress;
  private boolean matched;

  /** Walks from an exchange. Each exchange is entered once, so cycles end. */
  public Route(Directory directory, Exchange start, Message message) {
    this(directory, start, message, false);
  }

  /** Walks from an exchange, past its waiting room if the message has just left that. */
  public Route(Directory directory, Exchange start, Message message, boolean released) {
    this(directory, start, message, released, Tracer.NONE);
  }

  public Route(
      Directory directory, Exchange start, Message message, boolean released, Tracer tracer) {
    this.tracer = tracer;
    this.directory = directory;
    this.message = message;
    this.followsFromAddress = !message.properties().hasCopyHeaders();
    List<String> keys = keys(message);
    exchanges.add(start);
    for (int i = 0; i < exchanges.size(); i++) {
      visit(exchanges.get(i), keys, released && i == 0);
    }
  }

  /** Returns the routing key, followed by those in the CC and BCC headers. */
  public static List<String> keys(Message message) {
    if (!message.properties().hasCopyHeaders()) {
      return List.of(message.address().routingKey());
    }
    List<String> keys = new ArrayList<>(List.of(message.address().routingKey()));
    FieldTable headers = message.properties().headers();
    for (String name : List.of("CC", "BCC")) {
      if (headers.get(name) instanceof List<?> copies) {
        copies.stream().filter(String.class::isInstance).forEach(key -> keys.add((String) key));
      }
    }
    return keys;
  }

  /** Returns the {@code x-delay} header in ms, or 0 if there is no positive one. */
  public static long delayMs(Message message) {
    Object delay = message.properties().headers().get(DELAY_HEADER);
    long delayMs = 0;
    if (delay instanceof Number number) {
      delayMs = number.longValue();
    } else if (delay instanceof String text && text.matches("\\d{1,18}")) {
      delayMs = Long.parseLong(text);
    }
    return Math.max(0, Math.min(delayMs, Arguments.MAX_DURATION_MS));
  }

  public MessageQueue[] queues() {
    return queues.toArray(NO_QUEUES);
  }

  /** Tells whether the route holds for any message with this address and no CC or BCC. */
  public boolean followsFromAddress() {
    return followsFromAddress;
  }

  private void visit(Exchange exchange, List<String> keys, boolean released) {
    tracer.entered(exchange);
    MessageQueue waitingRoom = exchange.waitingRoom();
    followsFromAddress &= waitingRoom == null && !exchange.table.readsMessage();
    if (waitingRoom != null && !released && exchange.holds(message)) {
      queues.add(waitingRoom);
      return;
    }
    matched = false;
    for (String key : keys) {
      if (!exchange.spec().name().isEmpty()) {
        exchange.table.match(key, message, this::follow);
        continue;
      }
      MessageQueue named = directory.findQueue(key);
      if (named != null) {
        queues.add(named);
      }
    }
    String alternate = matched ? null : exchange.alternate;
    if (alternate != null) {
      tracer.fellBack(exchange, alternate);
      enter(directory.findExchange(alternate));
    }
  }

  private void follow(Link link) {
    followsFromAddress &= link.selector == null;
    if (link.selector == null || link.selector.matches(message, 0)) {
      matched = true;
      tracer.followed(link);
      if (link.queue != null) {
        queues.add(link.queue);
      }
      enter(link.exchange);
    }
  }

  private void enter(@Nullable Exchange exchange) {
    if (exchange != null) {
      seen = seen == null ? new HashSet<>(exchanges) : seen;
      if (seen.add(exchange)) {
        exchanges.add(exchange);
      }
    }
  }
}
