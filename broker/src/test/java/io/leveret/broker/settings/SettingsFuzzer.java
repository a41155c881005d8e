package io.leveret.broker.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Gives a text to each setting but the hosts, whose names would be looked up. */
public final class SettingsFuzzer {
  public static final List<String> SEEDS =
      List.of("16 MiB", "30min", "25%", "5672", "~/data", "a=10.0.0.1:7001, b = [::1]:7001");

  private SettingsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    for (Setting<?> setting : Setting.all()) {
      try {
        if (!setting.key().endsWith("host")) {
          assertThat((Object) setting.parse(new String(data, UTF_8), "It")).isNotNull();
        }
      } catch (StartupException refused) {
        assertThat(refused).hasMessageContaining("It must be");
      }
    }
  }
}
