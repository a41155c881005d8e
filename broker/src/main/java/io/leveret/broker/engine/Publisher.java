package io.leveret.broker.engine;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.routing.Exchange;
import io.leveret.broker.engine.routing.Route;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Interner;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks and routes one session's publishes, and remembers the last route. For one thread. */
final class Publisher {
  private static final MessageQueue[] NOWHERE = {};
  private static final Pattern LEADING_NUMBER = Pattern.compile("[+-]?\\d+");

  private final EngineConnection connection;
  private final DirectReplies replies;
  private final ExchangeCounts exchangeCounts = new ExchangeCounts();

  /** The counts of the exchange that the last message went to. */
  private Tally counted = new Tally();

  private @Nullable Address routed;
  private long routedVersion;
  private MessageQueue[] targets = NOWHERE;
  private MessageProperties plain = MessageProperties.EMPTY;

  Publisher(EngineConnection connection, DirectReplies replies) {
    this.connection = connection;
    this.replies = replies;
  }

  /** Returns the queues that a message goes to. */
  MessageQueue[] route(Message message) {
    long limit = connection.engine.options.maxMessageBytes();
    if (message.body().length > limit) {
      throw BrokerException.tooLarge(message.body().length, limit);
    }
    int propertyBytes = message.properties().encoded().length;
    long room = connection.engine.options.maxPropertyBytes();
    if (propertyBytes > room) {
      // No AMQP client could receive it.
      throw ReplyCode.PRECONDITION_FAILED.because(
          "a message's properties take %d bytes, and amqp.max.frame leaves room for %d"
              .formatted(propertyBytes, room));
    }
    Address address = message.address();
    long version = connection.vhost.version() + connection.grant.version();
    if (address.equals(routed)
        && version == routedVersion
        && !message.properties().hasCopyHeaders()) {
      return targets;
    }
    connection.grant.check(Grant.Permission.WRITE, Grant.Kind.EXCHANGE, address.exchange());
    Exchange exchange = connection.vhost.exchange(address.exchange());
    if (exchange.spec().internal()) {
      throw ACCESS_REFUSED.because("cannot publish to internal " + exchange.description());
    }
    if (exchange.spec().type().equals("topic")) {
      connection.grant.checkTopics(Grant.Permission.WRITE, address.exchange(), Route.keys(message));
    }
    counted = exchangeCounts.of(exchange);
    Route route = new Route(connection.vhost, exchange, message);
    routed = route.followsFromAddress() ? address : null;
    // The right to a user-id may have gone too.
    plain = version == routedVersion ? plain : MessageProperties.EMPTY;
    routedVersion = version;
    MessageQueue[] found = route.queues();
    targets = Arrays.equals(found, targets) ? targets : found;
    return targets;
  }

  /** Counts the last message, for its exchange and for the session. */
  void count(Count fate, Tally session) {
    counted.add(Count.PUBLISH, 1);
    counted.add(fate, 1);
    session.add(Count.PUBLISH, 1);
    session.add(fate, 1);
  }

  void flushCounts() {
    routed = exchangeCounts.flush() ? routed : null;
  }

  /** Checks a message's properties, and returns it as its consumers will see it. */
  Message prepare(Message message) {
    MessageProperties properties = message.properties();
    if (properties == plain) {
      return message;
    }
    Message prepared = replies.address(message);
    checkExpiration(properties);
    prepared = properties.hasCopyHeaders() ? withoutBlindCopies(prepared) : prepared;
    String userId = properties.userId();
    if (userId != null) {
      connection.grant.checkUserId(userId);
    }
    plain =
        prepared == message && properties.encoded().length <= Interner.MAX_KEPT_BYTES
            ? properties
            : plain;
    return prepared;
  }

  private static void checkExpiration(MessageProperties properties) {
    String text =
        properties.ttlMs() == MessageProperties.INVALID
                || properties.ttlMs() > Arguments.MAX_DURATION_MS
            ? properties.expiration()
            : null;
    if (text != null) {
      Matcher number = LEADING_NUMBER.matcher(text);
      String fault;
      if (!number.lookingAt()) {
        fault = "no_integer";
      } else if (number.end() < text.length()) {
        fault = "{leftover_string,\"" + text.substring(number.end()) + "\"}";
      } else {
        fault = (text.startsWith("-") ? "{value_negative," : "{value_too_large,") + text + "}";
      }
      throw PRECONDITION_FAILED.because("invalid expiration '" + text + "': " + fault);
    }
  }

  private static Message withoutBlindCopies(Message message) {
    FieldTable headers = message.properties().headers();
    for (String name : List.of("CC", "BCC")) {
      if (headers.contains(name) && headers.typeOf(name) != 'A') {
        throw PRECONDITION_FAILED.because(
            "invalid message: {unacceptable_type_in_header,\"%s\",%s}"
                .formatted(name, new Arguments(headers, "").typeName(name)));
      }
    }
    return headers.contains("BCC") ? message.withHeaders(headers.without("BCC")) : message;
  }
}
