package io.leveret.broker.shovel;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.access.User;
import io.leveret.broker.remote.RemoteConnector;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.Connector;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One of a shovel's URIs. With no host, it means this broker. Its text form has no login. */
final class Endpoint {
  private static final Pattern LOCAL =
      Pattern.compile(
          "amqp://((?<user>[^:@/]*)(:(?<password>[^@/]*))?@)?(/(?<vhost>[^/?@]*))?(\\?[^@]*)?");
  private static final Pattern NEXT_URI = Pattern.compile(",\\s*+amqps?://");
  private static final List<String> OPTIONS =
      List.of("heartbeat", "connection_timeout", "auth_mechanism");

  /** Those that ask for what is done anyway, or that only tune. */
  private static final Pattern IGNORED_OPTION =
      Pattern.compile("|verify=verify_peer|(frame_max|channel_max)=\\d+");

  /** The shovel does its own reconnecting, and what RabbitMQ sends ahead must not fill the heap. */
  private static final String OWN_OPTIONS =
      "?reconnect_timeout=0&extensions=false&buffer_limit=" + (8 << 20) + "&connection_name=";

  private final String shown;
  private final String vhost;
  private final @Nullable RemoteConnector remote;
  private @Nullable String user;
  private String password = "";

  Endpoint(String uri, String shovel) {
    Matcher local = LOCAL.matcher(uri);
    if (local.matches()) {
      remote = null;
      vhost = decoded(local.group("vhost"), "/");
      user = local.group("user") == null ? null : decoded(local.group("user"), "guest");
      password = decoded(local.group("password"), "");
    } else if (NEXT_URI.matcher(uri).find()) {
      throw new IllegalArgumentException("several URIs go in a JSON list, and not in one text");
    } else {
      int query = uri.indexOf('?', uri.lastIndexOf('@') + 1);
      String name = URLEncoder.encode("Shovel %.200s".formatted(shovel), UTF_8).replace("+", "%20");
      remote =
          new RemoteConnector(
              query < 0
                  ? uri + OWN_OPTIONS + name
                  : uri.substring(0, query)
                      + OWN_OPTIONS
                      + name
                      + options(uri.substring(query + 1)));
      vhost = remote.vhost();
    }
    shown = withoutLogin(uri);
  }

  static String withoutLogin(String uri) {
    int at = uri.lastIndexOf('@');
    String rest =
        at < 0 ? uri : uri.substring(0, Math.min(at, uri.indexOf('/') + 2)) + uri.substring(at + 1);
    return rest.split("\\?", 2)[0];
  }

  /** Tells whether it enters this broker with no login, and so as whoever the shovel runs as. */
  boolean hasNoLogin() {
    return remote == null && user == null;
  }

  /** Tells whether it gets in by the broker's own address or key, and not by a user's secret. */
  boolean borrowsTrust() {
    return remote == null
        ? User.GUEST.equals(user)
        : remote.user() == null || User.GUEST.equals(remote.user());
  }

  /** Returns its vhost if that is this broker's. */
  @Nullable String localVhost() {
    return remote == null ? vhost : null;
  }

  Connection connect(Connector here) {
    if (remote != null) {
      return remote.connect(vhost);
    }
    return user == null ? here.connect(vhost) : here.connect(vhost, user, password);
  }

  void abort() {
    if (remote != null) {
      remote.abort();
    }
  }

  private static String options(String query) {
    StringBuilder kept = new StringBuilder();
    for (String option : query.split("&", -1)) {
      String name = option.split("=", 2)[0];
      if (OPTIONS.contains(name)) {
        kept.append('&').append(option);
      } else if (!IGNORED_OPTION.matcher(option).matches()) {
        throw new UnsupportedShovelException(
            "a URI cannot have the option '%s', only %s; amqps:// uses the JVM's trust and key stores"
                .formatted(name, OPTIONS));
      }
    }
    return kept.toString();
  }

  private static String decoded(@Nullable String part, String absent) {
    try {
      return part == null || part.isEmpty()
          ? absent
          : URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesThePart) {
      throw new IllegalArgumentException("In a URI, write % as %25");
    }
  }

  @Override
  public String toString() {
    return shown;
  }
}
