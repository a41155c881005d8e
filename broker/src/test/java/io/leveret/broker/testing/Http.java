package io.leveret.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.Broker;
import io.leveret.broker.management.json.Json;
import io.leveret.broker.management.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.function.Supplier;

/** Calls a test broker's HTTP API. In a body, single quotes stand for double ones. */
public record Http(Supplier<Broker> broker, String login) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Http(TestBroker broker, String login) {
    this(broker::broker, login);
  }

  public Http(TestBroker broker) {
    this(broker, "guest:guest");
  }

  public HttpResponse<String> send(String route, byte[] body, String... headers) throws Exception {
    String[] parts = route.split(" ", 2);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(broker.get().managementUri() + parts[1]))
            .method(parts[0], HttpRequest.BodyPublishers.ofByteArray(body));
    request.timeout(Duration.ofSeconds(30));
    if (login != null) {
      request.header(
          "authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
    }
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  public HttpResponse<String> send(String route, String body, String... headers) throws Exception {
    return send(route, body.replace('\'', '"').getBytes(UTF_8), headers);
  }

  public int status(String route) throws Exception {
    return send(route, "").statusCode();
  }

  /** Expects success. A list comes as the field {@code items}. */
  public JsonObject ok(String route, String body) throws Exception {
    HttpResponse<String> response = send(route, body);
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
    Object value =
        response.body().isEmpty()
            ? null
            : Json.parse(response.body().getBytes(UTF_8), Integer.MAX_VALUE);
    return value instanceof JsonObject object ? object : JsonObject.of("items", value);
  }

  public JsonObject get(String path) throws Exception {
    return ok("GET " + path, "");
  }

  public JsonObject queue(String name) throws Exception {
    return get("/api/queues/%2F/" + name);
  }
}
