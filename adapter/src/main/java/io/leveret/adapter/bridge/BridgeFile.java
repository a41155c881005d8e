package io.leveret.adapter.bridge;

import static java.util.Objects.requireNonNullElse;

import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.StartupException;
import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.Location;
import jakarta.jms.InvalidDestinationException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads the properties file of bridges, whose keys are {@code BRIDGE.KEY}. */
final class BridgeFile {
  private static final List<String> KEYS =
      List.of("factory", "from", "to", "user", "password", "clientId", "selector", "batch", "xa");
  private static final String JNDI = "jndi.";
  private static final int MAX_BATCH = 10_000;

  private BridgeFile() {}

  static List<BridgeSpec> read(Path file) {
    try {
      return parse(Files.readString(file));
    } catch (IOException e) {
      throw new StartupException(
          "%s is %s, which cannot be read as UTF-8 text: %s"
              .formatted(Setting.BRIDGES_FILE, file, e));
    } catch (IllegalArgumentException e) {
      throw new StartupException("In the bridges of %s, %s.".formatted(file, e.getMessage()));
    }
  }

  /** Reads the file's text, and refuses a fault with an {@link IllegalArgumentException}. */
  static List<BridgeSpec> parse(String saved) throws IOException {
    Properties lines = new EachKeyOnce();
    // Text that is copied from a web page has no-break spaces.
    String text = saved.replaceFirst("^\uFEFF", "").replace('\u00A0', ' ');
    lines.load(new StringReader(text));
    Map<String, Map<String, String>> bridges = new TreeMap<>();
    for (String key : lines.stringPropertyNames()) {
      String[] parts = key.split("\\.", 2);
      require(
          parts.length == 2
              && parts[0].matches("[\\w-]{1,40}")
              && (KEYS.contains(parts[1]) || parts[1].startsWith(JNDI)),
          "'%s' is not BRIDGE.KEY, with a name of up to 40 letters, digits, - and _, and a key among %s"
              .formatted(key, KEYS));
      Map<String, String> values = bridges.computeIfAbsent(parts[0], name -> new HashMap<>());
      if (!lines.getProperty(key).isBlank()) {
        values.put(parts[1], lines.getProperty(key).strip());
      }
    }
    // Each has a file of its name, and many file systems ignore case.
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    bridges
        .keySet()
        .forEach(name -> require(names.add(name), name + " differs from another only in case"));
    return bridges.entrySet().stream().map(each -> spec(each.getKey(), each.getValue())).toList();
  }

  private static BridgeSpec spec(String name, Map<String, String> values) {
    String from = needed(name, "from", values);
    String to = needed(name, "to", values);
    boolean inbound = Provider.isTheirs(from);
    require(
        inbound != Provider.isTheirs(to),
        "exactly one of %1$s.from and %1$s.to must be the other provider's, and start with jndi:, queue: or topic:"
            .formatted(name));
    LeveretQueue ours = new LeveretQueue(inbound ? to : from);
    Location location;
    try {
      location = ours.location();
    } catch (InvalidDestinationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    require(
        inbound || location.offset() == null,
        name + ".from is a stream, where a bridge would lose its place");
    // OpenMQ fails a transaction that receives more.
    String batch = values.getOrDefault("batch", "100");
    require(
        batch.matches("[1-9]\\d{0,5}") && Integer.parseInt(batch) <= MAX_BATCH,
        "%s.batch must be from 1 to %d".formatted(name, MAX_BATCH));
    String xa = values.getOrDefault("xa", "true");
    require(xa.matches("(?i)true|false"), name + ".xa must be true or false");
    require(
        values.containsKey("user") || !values.containsKey("password"),
        "%1$s.password needs %1$s.user".formatted(name));
    Map<String, String> jndi = new HashMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(JNDI)) {
            jndi.put(key.substring(JNDI.length()), value);
          }
        });
    return new BridgeSpec(
        name,
        inbound,
        ours,
        requireNonNullElse(location.vhost(), "/"),
        inbound ? from : to,
        needed(name, "factory", values).replaceFirst("^jndi:", ""),
        jndi,
        values.get("user"),
        values.get("password"),
        values.get("clientId"),
        values.get("selector"),
        Integer.parseInt(batch),
        Boolean.parseBoolean(xa));
  }

  private static String needed(String name, String key, Map<String, String> values) {
    String value = values.getOrDefault(key, "");
    require(!value.isEmpty(), name + "." + key + " is missing");
    // Either would become part of the name, and the bridge would quietly make such a queue.
    require(
        !value.matches("[\"'].*|.*\\s#.*"),
        "%s.%s is %s, but a name takes no quotes, and a comment needs a line of its own"
            .formatted(name, key, value));
    return value;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  /** A bridge that is copied and not renamed would otherwise replace the first. */
  private static final class EachKeyOnce extends Properties {
    private static final long serialVersionUID = 1L;

    @Override
    public synchronized @Nullable Object put(Object key, Object value) {
      require(!containsKey(key), key + " is given twice");
      return super.put(key, value);
    }
  }
}
