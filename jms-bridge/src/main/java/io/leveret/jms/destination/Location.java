package io.leveret.jms.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.selector.JmsHeaders;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a destination's name says, in one of these forms.
 *
 * <pre>
 * NAME                                   a queue, or for a topic a key on amq.topic
 * /queues/NAME?exchange=E&amp;key=K&amp;offset=O&amp;vhost=V
 * /exchanges/EXCHANGE/KEY?vhost=V
 * </pre>
 *
 * @param address where a send goes: for a queue, the default exchange and the queue's name
 * @param vhost null for the connection's own
 * @param binding the exchange and key that a queue is to be bound to
 * @param offset where to start reading; it makes the queue a stream
 */
public record Location(
    Address address, @Nullable String vhost, @Nullable Address binding, @Nullable String offset) {
  public static final String TEMPORARY_PREFIX = "jms.temp.";
  static final String QUEUES = "/queues/";
  static final String EXCHANGES = "/exchanges/";
  private static final String TOPIC_EXCHANGE = "amq.topic";

  public static Location of(Address address) {
    return new Location(address, null, null, null);
  }

  /**
   * Reads the reply-to of a message from a vhost. A reply goes out with the replier's permissions,
   * so a reply-to gives no binding, and one that names another vhost gives null.
   */
  public static @Nullable Location ofReplyTo(String replyTo, @Nullable String vhost) {
    Location named = parseOrQueue(replyTo);
    return named.vhost == null || named.vhost.equals(vhost) ? of(named.address).orIn(vhost) : null;
  }

  private static Location parseOrQueue(String replyTo) {
    try {
      return parse(replyTo, true);
    } catch (IllegalArgumentException notAPath) {
      // Bytes that were not UTF-8 grow as they are decoded, and then no longer fit a name.
      return of(
          Address.of(
              "",
              JmsHeaders.fitsProperty(replyTo)
                  ? replyTo
                  : replyTo.substring(0, Encoder.MAX_SHORT_STRING / 3)));
    }
  }

  /** Puts it in a vhost, unless it names one. */
  public Location orIn(@Nullable String other) {
    return vhost != null || other == null ? this : new Location(address, other, binding, offset);
  }

  /** Reads a name. A plain one is a queue's or a topic's, as the caller says. */
  static Location parse(String name, boolean plainIsQueue) {
    boolean queue = name.startsWith(QUEUES);
    if (!queue && !name.startsWith(EXCHANGES)) {
      return of(Address.of(plainIsQueue ? "" : TOPIC_EXCHANGE, required(name)));
    }
    String[] parts = name.substring((queue ? QUEUES : EXCHANGES).length()).split("\\?", 2);
    Map<String, String> options =
        parts.length == 1
            ? Map.of()
            : options(
                parts[1], queue ? List.of("exchange", "key", "offset", "vhost") : List.of("vhost"));
    if (!queue) {
      String[] path = parts[0].split("/", 2);
      Address address =
          Address.of(required(decode(path[0])), path.length == 1 ? "" : decode(path[1]));
      return new Location(address, options.get("vhost"), null, null);
    }
    String exchange =
        options.containsKey("key")
            ? options.getOrDefault("exchange", TOPIC_EXCHANGE)
            : options.get("exchange");
    return new Location(
        Address.of("", required(decode(parts[0]))),
        options.get("vhost"),
        exchange == null ? null : Address.of(required(exchange), options.getOrDefault("key", "#")),
        options.get("offset"));
  }

  public boolean isQueue() {
    return address.exchange().isEmpty();
  }

  /** Returns the name of the queue, or else of the exchange. */
  public String entity() {
    return isQueue() ? address.routingKey() : address.exchange();
  }

  public boolean isTemporary() {
    return entity().startsWith(TEMPORARY_PREFIX);
  }

  /** Returns the shortest name for the address. */
  String shortName() {
    String key = address.routingKey();
    boolean plain =
        vhost == null && !key.isEmpty() && !key.startsWith(QUEUES) && !key.startsWith(EXCHANGES);
    return plain && (isQueue() || address.exchange().equals(TOPIC_EXCHANGE)) ? key : path();
  }

  /** Returns a name that needs no hint of its kind. */
  public String path() {
    String key = encode(address.routingKey());
    String path = isQueue() ? QUEUES + key : EXCHANGES + encode(address.exchange()) + "/" + key;
    return vhost == null ? path : path + "?vhost=" + encode(vhost);
  }

  private static Map<String, String> options(String query, List<String> known) {
    Map<String, String> options = new HashMap<>();
    for (String option : query.split("&", -1)) {
      String[] pair = option.split("=", 2);
      if (pair.length < 2 || !known.contains(pair[0])) {
        throw new IllegalArgumentException(
            "'" + option + "' is not NAME=VALUE for one of " + known);
      }
      options.put(pair[0], decode(pair[1]));
    }
    return options;
  }

  private static String required(String name) {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("the name is empty");
    }
    return name;
  }

  private static String decode(String text) {
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static String encode(String text) {
    return text.replace("%", "%25").replace("/", "%2F").replace("?", "%3F").replace("&", "%26");
  }
}
