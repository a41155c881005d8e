package io.leveret.broker.engine.routing;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Matches headers against a binding's arguments, all or any of them as {@code x-match} says. */
final class HeadersTable implements BindingTable {
  private static final String MODE = "x-match";
  private static final List<String> MODES = List.of("all", "any", "all-with-x", "any-with-x");

  /** A null value asks only that the header is there. */
  private record Rule(boolean any, Map<String, @Nullable Object> expected) {
    boolean matches(Map<String, @Nullable Object> headers) {
      for (Map.Entry<String, @Nullable Object> field : expected.entrySet()) {
        Object value = field.getValue();
        if (any
            == (value == null
                ? headers.containsKey(field.getKey())
                : value.equals(headers.get(field.getKey())))) {
          return any;
        }
      }
      return !any;
    }
  }

  private final LinkSet links = new LinkSet();
  private final Map<Link, Rule> rules = new ConcurrentHashMap<>();

  @Override
  public void add(Link link) {
    FieldTable arguments = link.binding().arguments();
    Object mode = arguments.contains(MODE) ? arguments.get(MODE) : "all";
    if (!(mode instanceof String name) || !MODES.contains(name)) {
      throw PRECONDITION_FAILED.because(
          mode instanceof String
              ? "Invalid x-match field value <<\"%s\">>; expected all, any, all-with-x, or any-with-x"
                  .formatted(mode)
              : "Invalid x-match field type %s (value %s); expected longstr"
                  .formatted(new Arguments(arguments, "").typeName(MODE), mode));
    }
    Map<String, @Nullable Object> expected =
        comparable(arguments.without(MODE).without(SubscriptionSpec.SELECTOR));
    if (!name.endsWith("-with-x")) {
      expected.keySet().removeIf(header -> header.startsWith("x-"));
    }
    rules.put(link, new Rule(name.startsWith("any"), expected));
    links.add(link);
  }

  @Override
  public void remove(Link link) {
    links.remove(link);
    rules.remove(link);
  }

  @Override
  public void match(String routingKey, Message message, Consumer<Link> matched) {
    Map<String, @Nullable Object> headers = comparable(message.properties().headers());
    for (Link link : links.all()) {
      Rule rule = rules.get(link);
      if (rule != null && rule.matches(headers)) {
        matched.accept(link);
      }
    }
  }

  @Override
  public boolean readsMessage() {
    return true;
  }

  /** Clients choose different widths for the same number, and bytes or text for the same string. */
  private static Map<String, @Nullable Object> comparable(FieldTable table) {
    Map<String, @Nullable Object> values = table.toMap();
    values.replaceAll(
        (name, value) -> {
          if (value instanceof Number number && Arguments.isInteger(value)) {
            return number.longValue();
          } else if (value instanceof Float number) {
            return number.doubleValue();
          }
          return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value;
        });
    return values;
  }
}
