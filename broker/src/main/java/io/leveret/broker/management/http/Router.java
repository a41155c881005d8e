package io.leveret.broker.management.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The routes. They are all added before the first request. */
public final class Router {
  private static final int MAX_BODY_BYTES = 1 << 20;

  /** Gives a {@link Response}, a value to send as JSON, or a future of either. */
  public interface Handler {
    Object handle(Request request);
  }

  record Route(String method, List<String> pattern, Role role, int maxBodyBytes, Handler handler) {
    boolean takes(String asked) {
      return method.equals(asked.equals("HEAD") ? "GET" : asked);
    }
  }

  record Match(Route route, Map<String, String> names) {}

  private final List<Route> routes = new ArrayList<>();

  /** Adds a route such as {@code GET /api/queues/:vhost}. The first that matches is taken. */
  public void add(String route, Role role, Handler handler) {
    add(route, role, role == Role.ANYONE ? 0 : MAX_BODY_BYTES, handler);
  }

  public void add(String route, Role role, int maxBodyBytes, Handler handler) {
    String[] parts = route.split(" ", 2);
    routes.add(new Route(parts[0], segments(parts[1]), role, maxBodyBytes, handler));
  }

  /** Adds a listing of all vhosts, and the same one with {@code /:vhost}. */
  public void addListing(String path, Role role, Handler handler) {
    add("GET " + path, role, handler);
    add("GET " + path + "/:vhost", role, handler);
  }

  boolean has(String method, String rawPath) {
    List<String> asked = decode(rawPath);
    return routes.stream()
        .anyMatch(route -> route.takes(method) && match(route.pattern, asked) != null);
  }

  Match find(String method, String rawPath) {
    List<String> asked = decode(rawPath);
    boolean known = false;
    for (Route route : routes) {
      Map<String, String> names = match(route.pattern, asked);
      if (names != null && route.takes(method)) {
        return new Match(route, names);
      }
      known |= names != null;
    }
    throw known
        ? new HttpError(405, "method_not_allowed", "This path does not take " + method)
        : HttpError.notFound();
  }

  private static @Nullable Map<String, String> match(List<String> pattern, List<String> asked) {
    if (pattern.size() != asked.size()) {
      return null;
    }
    Map<String, String> names = new HashMap<>();
    for (int i = 0; i < asked.size(); i++) {
      if (pattern.get(i).startsWith(":")) {
        names.put(pattern.get(i).substring(1), asked.get(i));
      } else if (!pattern.get(i).equals(asked.get(i))) {
        return null;
      }
    }
    return names;
  }

  /** Splits first, as the default vhost is %2F. In a path, a plus is a plus. */
  private static List<String> decode(String rawPath) {
    return segments(rawPath).stream()
        .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
        .toList();
  }

  private static List<String> segments(String path) {
    return List.of(
        (path.endsWith("/") ? path.substring(0, path.length() - 1) : path).split("/", -1));
  }
}
