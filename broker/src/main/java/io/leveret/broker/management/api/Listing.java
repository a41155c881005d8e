package io.leveret.broker.management.api;

import io.leveret.broker.access.Rule;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Request;
import io.leveret.broker.management.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** RabbitMQ's filtering, sorting, paging and choice of columns. Only what is needed is rendered. */
final class Listing {
  private static final int MAX_PAGE_SIZE = 500;
  private static final long FILTER_NS = TimeUnit.SECONDS.toNanos(2);

  /** Something to list, and the way to its JSON. */
  record Item(String vhost, String name, Supplier<JsonObject> json) {
    static Item of(JsonObject json) {
      return new Item(json.text("vhost", ""), json.text("name", ""), () -> json);
    }
  }

  private record Keyed(@Nullable Object key, Item item) {}

  private Listing() {}

  static Object ofJson(Request request, Stream<JsonObject> all) {
    return of(request, all.map(Item::of));
  }

  static Object of(Request request, Stream<Item> items) {
    JsonObject query = request.query();
    List<Item> all = items.toList();
    List<Item> kept = sorted(all.stream().filter(filter(query)), query);
    if (!query.has("page")) {
      return render(kept, query);
    }
    int page = query.number("page", 1, 1, Integer.MAX_VALUE);
    int size = query.number("page_size", 100, 1, MAX_PAGE_SIZE);
    int pages = (kept.size() + size - 1) / size;
    if (page > Math.max(1, pages)) {
      throw new HttpError(
          400,
          "page_out_of_range",
          "Page out of range, page: %d page size: %d, len: %d".formatted(page, size, kept.size()));
    }
    List<Item> shown = kept.subList((page - 1) * size, Math.min(kept.size(), page * size));
    return JsonObject.of("filtered_count", kept.size())
        .put("item_count", shown.size())
        .put("items", render(shown, query))
        .put("page", page)
        .put("page_count", pages)
        .put("page_size", size)
        .put("total_count", all.size());
  }

  private static Predicate<Item> filter(JsonObject query) {
    String wanted = query.text("name", "");
    if (wanted.isEmpty()) {
      return item -> true;
    } else if (!query.flag("use_regex", false)) {
      return item -> item.name.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT));
    }
    Rule pattern = Rule.of("(?i)" + wanted);
    long startNs = System.nanoTime();
    return item -> {
      if (System.nanoTime() - startNs > FILTER_NS) {
        throw new IllegalArgumentException("the regular expression takes too long to match");
      }
      return pattern.allows(item.name);
    };
  }

  private static List<Item> sorted(Stream<Item> items, JsonObject query) {
    String path = query.textOrNull("sort");
    Comparator<Keyed> order =
        Comparator.<Keyed, Keyed>comparing(keyed -> keyed, (a, b) -> compare(a.key, b.key));
    if (query.flag("sort_reverse", false)) {
      order = path == null ? order.thenComparing(Listing::byName).reversed() : order.reversed();
    }
    return items
        .map(
            item ->
                new Keyed(
                    path == null
                        ? null
                        : path.equals("name") ? item.name : item.json.get().at(path),
                    item))
        .sorted(order.thenComparing(Listing::byName))
        .map(Keyed::item)
        .toList();
  }

  private static int byName(Keyed a, Keyed b) {
    int vhosts = a.item.vhost.compareTo(b.item.vhost);
    return vhosts != 0 ? vhosts : a.item.name.compareTo(b.item.name);
  }

  /** Nothing comes first, then numbers, then the rest as text. */
  private static int compare(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return Boolean.compare(a != null, b != null);
    } else if (a instanceof Number first && b instanceof Number second) {
      return Double.compare(first.doubleValue(), second.doubleValue());
    }
    int kinds = Boolean.compare(b instanceof Number, a instanceof Number);
    return kinds != 0 ? kinds : a.toString().compareTo(b.toString());
  }

  private static Stream<JsonObject> render(List<Item> items, JsonObject query) {
    List<String> columns = query.words("columns");
    return items.stream()
        .map(item -> columns.isEmpty() ? item.json.get() : pick(item.json.get(), columns));
  }

  private static JsonObject pick(JsonObject whole, List<String> columns) {
    JsonObject picked = new JsonObject();
    whole
        .fields()
        .forEach(
            (name, value) -> {
              List<String> inner =
                  columns.stream()
                      .filter(column -> column.startsWith(name + "."))
                      .map(column -> column.substring(name.length() + 1))
                      .toList();
              if (columns.contains(name)) {
                picked.put(name, value);
              } else if (!inner.isEmpty()) {
                picked.put(name, value instanceof JsonObject object ? pick(object, inner) : value);
              }
            });
    return picked;
  }
}
