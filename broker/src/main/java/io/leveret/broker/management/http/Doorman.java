package io.leveret.broker.management.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Logins;
import io.leveret.broker.access.User;
import io.leveret.broker.management.json.JsonObject;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * Decides who a request is from: by its password, or by a token that the console got for one. There
 * are no cookies, so a browser sends nothing on another site's behalf. Thread-safe.
 */
public final class Doorman {
  public static final String PATH = "/api/login";

  private static final Pattern BY_PROXY =
      Pattern.compile("(?i)forwarded|via|x-forwarded-.*|x-real-ip");

  private final Logins logins;
  private final Passes passes;

  public Doorman(Logins logins, Passes passes) {
    this.logins = logins;
    this.passes = passes;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A handler may answer with a future.
  public void addTo(Router router) {
    router.add(
        "POST " + PATH,
        Role.MANAGEMENT,
        request -> {
          // A token that could get the next one would never end.
          if (credentials(request.header("authorization", ""), "Basic ").isEmpty()) {
            throw refusal();
          }
          return passes.issue(request.account()).thenApply(token -> JsonObject.of("token", token));
        });
    router.add(
        "DELETE " + PATH,
        Role.MANAGEMENT,
        request ->
            passes
                .revoke(credentials(request.header("authorization", ""), "Bearer "))
                .thenApply(revoked -> Response.NO_CONTENT));
  }

  /** Gives the account, or fails. Cancel the future if the client goes. */
  @SuppressWarnings("FutureReturnValueIgnored") // The outcome itself goes to the caller.
  public CompletableFuture<Account> identify(Head head) {
    HttpHeaders headers = head.headers();
    InetAddress from = head.from();
    checkSameSite(headers);
    String authorization = headers.get("authorization", "");
    Account account = passes.holder(credentials(authorization, "Bearer "));
    if (account != null) {
      checkGuest(account.user().name(), headers, from);
      return completedFuture(account);
    }
    String[] login;
    try {
      login =
          new String(Base64.getDecoder().decode(credentials(authorization, "Basic ")), UTF_8)
              .split(":", 2);
    } catch (IllegalArgumentException e) {
      throw refusal();
    }
    if (login.length < 2) {
      throw refusal();
    }
    checkGuest(login[0], headers, from);
    CompletableFuture<Account> checked = logins.byPassword(login[0], login[1], from);
    CompletableFuture<Account> verdict =
        checked.exceptionally(
            failure -> {
              throw refusal();
            });
    verdict.whenComplete((known, failure) -> checked.cancel(false));
    return verdict;
  }

  private static HttpError refusal() {
    return new HttpError(401, "not_authorized", "Not_Authorized");
  }

  /** A browser that has been given a password for this port would send it for any page. */
  private static void checkSameSite(HttpHeaders headers) {
    String site = headers.get("sec-fetch-site");
    String origin = headers.get("origin");
    boolean own =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null
                || origin.replaceFirst("^https?://", "").equalsIgnoreCase(headers.get("host"));
    if (!own) {
      throw new HttpError(403, "forbidden", "Another site's page may not use this API");
    }
  }

  /**
   * Everyone knows guest's password. A page elsewhere can point its own host name at this machine,
   * and a proxy here makes strangers look local, so guest must also ask for this machine by name.
   */
  private static void checkGuest(String user, HttpHeaders headers, InetAddress from) {
    if (user.equals(User.GUEST)
        && (!from.isLoopbackAddress()
            || headers.names().stream().anyMatch(BY_PROXY.asMatchPredicate())
            || !headers
                .get("host", "")
                .matches("(?i)(localhost|127(\\.\\d+){3}|\\[(::|(0:){7})1])(:\\d+)?"))) {
      throw HttpError.notAuthorised("User can only log in via localhost");
    }
  }

  private static String credentials(String authorization, String scheme) {
    return authorization.regionMatches(true, 0, scheme, 0, scheme.length())
        ? authorization.substring(scheme.length()).strip()
        : "";
  }
}
