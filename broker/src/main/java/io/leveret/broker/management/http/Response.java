package io.leveret.broker.management.http;

import io.leveret.broker.management.json.Json;
import java.util.HashMap;
import java.util.Map;

/** An answer. A handler may also return any other value, which is sent as JSON with status 200. */
public final class Response {
  public static final Response CREATED = new Response(201, Map.of(), new byte[0]);
  public static final Response NO_CONTENT = new Response(204, Map.of(), new byte[0]);

  final int status;
  final Map<String, String> headers;
  final byte[] body;

  private Response(int status, Map<String, String> headers, byte[] body) {
    this.status = status;
    this.headers = headers;
    this.body = body;
  }

  public static Response of(int status, String type, byte[] body) {
    return new Response(status, Map.of("content-type", type), body);
  }

  public static Response json(int status, Object value) {
    return of(status, "application/json", Json.write(value));
  }

  /** Answers a PUT. */
  public static Response put(boolean existed) {
    return existed ? NO_CONTENT : CREATED;
  }

  public Response with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Response(status, more, body);
  }
}
