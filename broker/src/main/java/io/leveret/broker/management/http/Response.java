package io.leveret.broker.management.http;

import io.leveret.broker.management.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An answer. A handler may also return any other value, which is sent as JSON with status 200.
 *
 * @param receipt hears whether the body, which must not be empty, has gone out. Its last byte waits
 *     for that, so a client that has the whole answer also sees what the receipt did
 */
@SuppressWarnings("ArrayRecordComponent") // It is never changed or compared.
public record Response(
    int status, Map<String, String> headers, byte[] body, @Nullable Receipt receipt) {
  public static final Response CREATED = new Response(201, Map.of(), new byte[0]);
  public static final Response NO_CONTENT = new Response(204, Map.of(), new byte[0]);

  /** A handler's runs on a worker. */
  public interface Receipt {
    CompletableFuture<Void> sent(boolean whole);
  }

  public Response(int status, Map<String, String> headers, byte[] body) {
    this(status, headers, body, null);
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
    return new Response(status, more, body, receipt);
  }

  public Response withReceipt(Receipt sent) {
    return new Response(status, headers, body, sent);
  }
}
