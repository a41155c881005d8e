package io.leveret.broker.settings;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One setting. The key {@code amqp.port} is also the adapter config property {@code amqpPort}, the
 * system property {@code leveret.amqp.port} and the environment variable {@code LEVERET_AMQP_PORT}.
 */
public final class Setting<T> {
  private static final List<Setting<?>> ALL = new ArrayList<>();

  public static final Setting<Path> DATA_DIR =
      new Setting<>(
          "data.dir", ValueType.PATH, "~/.leveret/data", "The folder that holds the journal");
  public static final Setting<InetAddress> AMQP_HOST =
      new Setting<>("amqp.host", ValueType.HOST, "127.0.0.1", "The address that AMQP listens on");
  public static final Setting<Integer> AMQP_PORT =
      new Setting<>("amqp.port", ValueType.PORT, "5672", "The AMQP port; 0 takes any free one");

  private final String key;
  private final ValueType<T> type;
  private final String defaultText;
  private final String description;

  private Setting(String key, ValueType<T> type, String defaultText, String description) {
    this.key = key;
    this.type = type;
    this.defaultText = defaultText;
    this.description = description;
    ALL.add(this);
  }

  public static List<Setting<?>> all() {
    return List.copyOf(ALL);
  }

  public String key() {
    return key;
  }

  public String configProperty() {
    return Pattern.compile("\\.(.)")
        .matcher(key)
        .replaceAll(dot -> dot.group(1).toUpperCase(Locale.ROOT));
  }

  public String systemProperty() {
    return "leveret." + key;
  }

  public String environmentVariable() {
    return systemProperty().toUpperCase(Locale.ROOT).replace('.', '_');
  }

  /** Returns the default as a user would write it; empty for a setting that has none. */
  public String defaultText() {
    return defaultText;
  }

  public String description() {
    return description;
  }

  /** Reads a value that came from the named source. */
  T parse(String text, String source) {
    // No shell expands a tilde in a config property, or after "-Dleveret.data.dir=".
    boolean inHome = type.equals(ValueType.PATH) && text.startsWith("~/");
    try {
      return type.parser()
          .apply(inHome ? System.getProperty("user.home") + text.substring(1) : text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new StartupException(
          "%s is '%s'. It must be %s.".formatted(source, text, type.expected()));
    }
  }

  @Override
  public String toString() {
    return environmentVariable();
  }
}
