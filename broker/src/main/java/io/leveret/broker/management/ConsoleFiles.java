package io.leveret.broker.management;

import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.management.http.Role;
import io.leveret.broker.management.http.Router;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The console's pages and scripts. They hold nothing of the broker's, so they need no login. */
final class ConsoleFiles {
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private final Map<String, Response> loaded = new ConcurrentHashMap<>();

  void addTo(Router router) {
    router.add("GET /", Role.ANYONE, request -> file("index.html"));
    router.add("GET /console/:file", Role.ANYONE, request -> file(request.path("file")));
  }

  private Response file(String name) {
    return loaded.computeIfAbsent(name, ConsoleFiles::load);
  }

  private static Response load(String name) {
    String type =
        HttpError.found(
            name.matches("[\\w-]+(\\.\\w+)+")
                ? TYPES.get(name.substring(name.lastIndexOf('.') + 1))
                : null);
    try (InputStream in =
        HttpError.found(ConsoleFiles.class.getResourceAsStream("console/" + name))) {
      return Response.of(200, type + "; charset=utf-8", in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
