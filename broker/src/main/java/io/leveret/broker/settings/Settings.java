package io.leveret.broker.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The value of every {@link Setting}. Each comes from the first that gives it: the caller, a system
 * property, the environment, the default. Blank text gives nothing.
 */
public final class Settings {
  private final Map<Setting<?>, Object> values = new HashMap<>();

  Settings(
      Map<String, String> given,
      Function<String, @Nullable String> properties,
      Map<String, String> environment) {
    List<String> keys = Setting.all().stream().map(Setting::key).toList();
    for (String key : given.keySet()) {
      if (!keys.contains(key)) {
        throw new StartupException(
            "There is no setting '%s'. The settings are %s."
                .formatted(key, String.join(", ", keys)));
      }
    }
    for (Setting<?> setting : Setting.all()) {
      String property = setting.systemProperty();
      String variable = setting.environmentVariable();
      offer(setting, given.get(setting.key()), "The setting " + setting.key());
      offer(setting, properties.apply(property), "The system property " + property);
      offer(setting, environment.get(variable), "The environment variable " + variable);
      offer(setting, setting.defaultText(), "The default of " + variable);
    }
  }

  /**
   * Reads and checks every setting.
   *
   * @param given values by {@link Setting#key}
   * @throws StartupException if a key is unknown or a value is bad
   */
  public static Settings load(Map<String, String> given) {
    return new Settings(given, System::getProperty, System.getenv());
  }

  /** Returns the value of a setting that has a default. */
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow();
  }

  @SuppressWarnings("unchecked") // Each value came from its own setting's parser.
  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable((T) values.get(setting));
  }

  private void offer(Setting<?> setting, @Nullable String text, String source) {
    if (text != null && !text.isBlank()) {
      values.computeIfAbsent(setting, unset -> setting.parse(text.strip(), source));
    }
  }
}
