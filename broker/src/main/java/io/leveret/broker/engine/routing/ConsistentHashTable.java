package io.leveret.broker.engine.routing;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends each routing key, or each value of a header or property, to one destination, whose binding
 * key is its weight. Rendezvous hashing makes the choice depend only on names and weights, so it
 * holds across restarts, and a change moves only the keys that it must.
 */
final class ConsistentHashTable implements BindingTable {
  private final LinkSet links = new LinkSet();
  private final @Nullable String header;
  private final String property;

  ConsistentHashTable(Arguments arguments) {
    header = arguments.text("hash-header");
    property =
        arguments.choice(
            "hash-property",
            "Unsupported property: %s",
            "",
            "correlation_id",
            "message_id",
            "timestamp");
    if (header != null && !property.isEmpty()) {
      throw PRECONDITION_FAILED.because("hash-header and hash-property are mutually exclusive");
    }
  }

  @Override
  public void add(Link link) {
    String key = link.binding().key();
    if (!key.matches("[+-]?\\d{1,9}")) {
      throw PRECONDITION_FAILED.because("The binding key must be an integer: <<\"" + key + "\">>");
    } else if (Integer.parseInt(key) < 1) {
      throw PRECONDITION_FAILED.because("The binding key must be greater than 0");
    }
    links.add(link);
  }

  @Override
  public void remove(Link link) {
    links.remove(link);
  }

  @Override
  public void match(String routingKey, Message message, Consumer<Link> matched) {
    long hash = hashOf(hashed(routingKey, message.properties()));
    Link best = null;
    double bestScore = 0;
    for (Link link : links.all()) {
      double draw =
          ((mix(hash + mix(link.binding().destination().hashCode())) >>> 11) + 0.5) / (1L << 53);
      double score = Integer.parseInt(link.binding().key()) / -StrictMath.log(draw);
      if (score > bestScore) {
        best = link;
        bestScore = score;
      }
    }
    if (best != null) {
      matched.accept(best);
    }
  }

  @Override
  public boolean readsMessage() {
    return header != null || !property.isEmpty();
  }

  private @Nullable Object hashed(String routingKey, MessageProperties properties) {
    return switch (property) {
      case "correlation_id" -> properties.correlationId();
      case "message_id" -> properties.messageId();
      case "timestamp" -> properties.timestamp();
      default -> header == null ? routingKey : properties.headers().get(header);
    };
  }

  private static long hashOf(@Nullable Object value) {
    return mix(
        (value instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(value))
            .hashCode());
  }

  /** Spreads neighbouring numbers over all 64 bits. */
  private static long mix(long value) {
    long spread = (value ^ value >>> 32) * 0x9e37_79b9_7f4a_7c15L;
    spread = (spread ^ spread >>> 29) * 0xbf58_476d_1ce4_e5b9L;
    return spread ^ spread >>> 32;
  }
}
