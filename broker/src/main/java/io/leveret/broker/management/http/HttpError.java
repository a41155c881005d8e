package io.leveret.broker.management.http;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static io.leveret.broker.session.ReplyCode.NOT_FOUND;
import static java.lang.System.Logger.Level.ERROR;

import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.session.BrokerException;
import java.time.DateTimeException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** A refusal, with the status and the two words of RabbitMQ's error bodies. */
public final class HttpError extends RuntimeException {
  private static final System.Logger LOG = System.getLogger(HttpError.class.getName());

  private final int status;
  private final String error;

  public HttpError(int status, String error, String reason) {
    super(reason, null, false, false);
    this.status = status;
    this.error = error;
  }

  public static HttpError notFound() {
    return new HttpError(404, "Object Not Found", "Not Found");
  }

  public static HttpError notAuthorised(String reason) {
    return new HttpError(401, "not_authorised", reason);
  }

  public static <T> T found(@Nullable T thing) {
    if (thing == null) {
      throw notFound();
    }
    return thing;
  }

  public static void checkSize(long bytes, int maxBytes) {
    if (bytes > maxBytes) {
      throw new HttpError(
          413,
          "too_large",
          "The body of this request may have %d bytes at most".formatted(maxBytes));
    }
  }

  public static HttpError from(Throwable thrown) {
    Throwable failure =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (failure instanceof HttpError error) {
      return error;
    } else if (failure instanceof IllegalArgumentException
        || failure instanceof DateTimeException) {
      return new HttpError(400, "bad_request", String.valueOf(failure.getMessage()));
    } else if (failure instanceof RejectedExecutionException
        || failure instanceof CancellationException) {
      return new HttpError(503, "unavailable", "The broker is stopping, or the client has gone");
    } else if (failure instanceof BrokerException refusal) {
      return switch (refusal.code()) {
        case ACCESS_REFUSED, NOT_ALLOWED -> notAuthorised(refusal.reason());
        case NOT_FOUND -> new HttpError(404, "not_found", refusal.reason());
        case INTERNAL_ERROR, CONNECTION_FORCED ->
            new HttpError(503, "unavailable", refusal.reason());
        default -> new HttpError(400, "bad_request", refusal.reason());
      };
    }
    LOG.log(ERROR, "A management request failed", failure);
    return new HttpError(500, "internal_error", "The broker's log says what went wrong");
  }

  public int status() {
    return status;
  }

  public String error() {
    return error;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  public Response response() {
    return Response.json(status, JsonObject.of("error", error).put("reason", getMessage()));
  }
}
