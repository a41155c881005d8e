package io.leveret.broker.management.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Logins;
import io.leveret.broker.access.User;
import io.leveret.broker.access.Users;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.util.Names;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetAddress;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides who a request is from: by its password, or by a token that the console got for one. There
 * are no cookies, so a browser sends nothing on another site's behalf. Thread-safe.
 */
public final class Doorman {
  private static final int MAX_TOKENS_PER_USER = 32;
  private static final long TOKEN_NS = TimeUnit.HOURS.toNanos(8);

  private record Pass(Account account, long issuedNs) {}

  private final Users users;
  private final Logins logins;
  private final Map<String, Pass> passes = new LinkedHashMap<>();

  public Doorman(Users users, Logins logins) {
    this.users = users;
    this.logins = logins;
  }

  public void addTo(Router router) {
    router.add(
        "POST /api/login",
        Role.MANAGEMENT,
        request -> {
          // A token that could get the next one would never end.
          if (credentials(request.header("authorization", ""), "Basic ").isEmpty()) {
            throw refusal();
          }
          return JsonObject.of("token", issue(request.account()));
        });
    router.add(
        "DELETE /api/login",
        Role.MANAGEMENT,
        request -> revoke(credentials(request.header("authorization", ""), "Bearer ")));
  }

  /** Gives the account, or fails. Cancel the future if the client goes. */
  CompletableFuture<Account> identify(HttpHeaders headers, InetAddress from) {
    checkSameSite(headers);
    String authorization = headers.get("authorization", "");
    Account account = holder(credentials(authorization, "Bearer "));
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
    return logins.byPassword(login[0], login[1], from);
  }

  static HttpError refusal() {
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
            || headers.contains("forwarded")
            || headers.contains("x-forwarded-for")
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

  private synchronized String issue(Account account) {
    passes.values().removeIf(pass -> current(pass) == null);
    List<String> own =
        passes.entrySet().stream()
            .filter(pass -> pass.getValue().account.isSameUser(account))
            .map(Map.Entry::getKey)
            .toList();
    if (own.size() >= MAX_TOKENS_PER_USER) {
      passes.remove(own.get(0));
    }
    String token = Names.random("");
    passes.put(token, new Pass(account, System.nanoTime()));
    return token;
  }

  private synchronized Response revoke(String token) {
    passes.remove(token);
    return Response.NO_CONTENT;
  }

  private synchronized @Nullable Account holder(String token) {
    Pass pass = passes.get(token);
    return pass == null ? null : current(pass);
  }

  /** A pass ends with its time, its user or its password. */
  private @Nullable Account current(Pass pass) {
    Account now = users.all().get(pass.account.user().name());
    return now != null
            && now.isSameUser(pass.account)
            && now.user().password().equals(pass.account.user().password())
            && System.nanoTime() - pass.issuedNs < TOKEN_NS
        ? now
        : null;
  }
}
