package io.leveret.broker.engine.routing;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Matches headers against a binding's arguments, all or any of them as {@code x-match} says. A
 * binding is filed under fields of which a match needs one, so a message meets few that fail.
 */
final class HeadersTable implements BindingTable {
  private static final String MODE = "x-match";
  private static final List<String> MODES = List.of("all", "any", "all-with-x", "any-with-x");

  /** A null value asks only that the header is there. */
  private record Field(String name, @Nullable Object value) {
    boolean isIn(Map<String, @Nullable Object> headers) {
      return value == null ? headers.containsKey(name) : value.equals(headers.get(name));
    }
  }

  /** Every message has it, and it is where a binding that asks for nothing is filed. */
  private static final Field ALWAYS = new Field("", new Object());

  private record Rule(List<Field> filedUnder, List<Field> alsoNeeded) {}

  private final Map<Field, LinkSet> byField = new ConcurrentHashMap<>();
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
    List<Field> fields =
        expected.entrySet().stream()
            .map(each -> new Field(each.getKey(), each.getValue()))
            .toList();
    Rule rule =
        name.startsWith("any")
            ? new Rule(fields, List.of())
            : new Rule(List.of(rarest(fields)), fields);
    rules.put(link, rule);
    rule.filedUnder.forEach(
        field -> byField.computeIfAbsent(field, unused -> new LinkSet()).add(link));
  }

  private Field rarest(List<Field> fields) {
    return fields.stream()
        .min(
            Comparator.comparingInt(
                field -> byField.containsKey(field) ? byField.get(field).size() : 0))
        .orElse(ALWAYS);
  }

  @Override
  public void remove(Link link) {
    requireNonNull(rules.remove(link))
        .filedUnder
        .forEach(field -> LinkSet.remove(byField, field, link));
  }

  @Override
  public void match(String routingKey, Message message, Consumer<Link> matched) {
    Map<String, @Nullable Object> headers = comparable(message.properties().headers());
    match(ALWAYS, headers, matched);
    headers.forEach(
        (name, value) -> {
          match(new Field(name, value), headers, matched);
          match(new Field(name, null), headers, matched);
        });
  }

  private void match(Field present, Map<String, @Nullable Object> headers, Consumer<Link> matched) {
    LinkSet candidates = byField.get(present);
    if (candidates != null) {
      candidates.forEach(
          link -> {
            Rule rule = rules.get(link);
            if (rule != null && rule.alsoNeeded.stream().allMatch(field -> field.isIn(headers))) {
              matched.accept(link);
            }
          });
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
