package io.leveret.broker.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One {@code amqp://} or {@code amqps://} address. Its text form leaves the login out. */
record BrokerUri(
    boolean tls,
    String host,
    int port,
    String user,
    String password,
    String vhost,
    Map<String, String> options) {
  private static final Pattern FORM =
      Pattern.compile(
          "amqp(?<tls>s)?://((?<user>[^:@/]*)(:(?<password>[^@/]*))?@)?"
              + "(?<host>\\[[\\w:.%-]+]|[^:@/?,\\s\\[\\]]+)(:(?<port>\\d{1,5}))?(/(?<vhost>[^/?@]*))?(\\?(?<query>[^@]*))?");
  private static final Map<String, String> OPTION_FORMS =
      Map.of(
          "heartbeat", "\\d{1,4}",
          "connection_timeout", "\\d{1,9}",
          "reconnect_timeout", "\\d{1,12}",
          "prefetch", "[1-9]\\d{0,3}",
          "buffer_limit", "\\d{1,12}",
          "confirm_all", "true|false",
          "extensions", "true|false",
          "auth_mechanism", "plain|external",
          "connection_name", ".{1,255}");

  /** Reads addresses with commas between them. */
  static List<BrokerUri> parseAll(String addresses) {
    return Stream.of(addresses.split(",(?=\\s*+amqps?://)"))
        .map(String::strip)
        .map(BrokerUri::parse)
        .toList();
  }

  private static BrokerUri parse(String address) {
    Matcher parts = FORM.matcher(address);
    if (!parts.matches()) {
      // The text may hold a password, so it is not quoted.
      throw new IllegalArgumentException(
          "A broker's address has the form amqp[s]://[user:password@]host[:port][/vhost][?options],"
              + " with %40, %2F and %25 for @, / and % inside a part, and commas between addresses");
    }
    boolean tls = parts.group("tls") != null;
    int port = Integer.parseInt(decoded(parts.group("port"), tls ? "5671" : "5672"));
    if (port > 65_535) {
      throw new IllegalArgumentException("There is no port " + port);
    }
    return new BrokerUri(
        tls,
        parts.group("host").replaceAll("[\\[\\]]", ""),
        port,
        decoded(parts.group("user"), ""),
        decoded(parts.group("password"), ""),
        decoded(parts.group("vhost"), ""),
        options(parts.group("query")));
  }

  private static Map<String, String> options(@Nullable String query) {
    Map<String, String> options = new HashMap<>();
    for (String pair : query == null || query.isEmpty() ? new String[0] : query.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      String form = OPTION_FORMS.get(parts[0]);
      String value = parts.length == 2 ? decoded(parts[1], "") : "";
      if (form == null) {
        throw new IllegalArgumentException(
            "The address option '%s' is not one of %s"
                .formatted(parts[0], OPTION_FORMS.keySet().stream().sorted().toList()));
      } else if (!value.matches(form)) {
        throw new IllegalArgumentException(
            "The address option '%s' cannot be '%s'".formatted(parts[0], value));
      }
      options.put(parts[0], value);
    }
    return options;
  }

  private static String decoded(@Nullable String part, String absent) {
    if (part == null) {
      return absent;
    }
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesThePart) {
      throw new IllegalArgumentException("In a broker's address, write % as %25");
    }
  }

  @Override
  public String toString() {
    return (tls ? "amqps://" : "amqp://")
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + port;
  }
}
