package io.leveret.broker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static Settings load(
      Map<String, String> given, Map<String, String> properties, Map<String, String> environment) {
    return new Settings(given, properties::get, environment);
  }

  @Test
  void theCallerComesFirstThenPropertiesThenTheEnvironment() {
    Map<String, String> property = Map.of("leveret.amqp.port", "2");
    Map<String, String> variable = Map.of("LEVERET_AMQP_PORT", " 3\r");

    assertThat(load(Map.of("amqp.port", "1"), property, variable).get(Setting.AMQP_PORT))
        .isEqualTo(1);
    assertThat(load(Map.of("amqp.port", ""), property, variable).get(Setting.AMQP_PORT))
        .isEqualTo(2);
    assertThat(load(Map.of(), Map.of(), variable).get(Setting.AMQP_PORT)).isEqualTo(3);
    assertThat(load(Map.of(), Map.of(), Map.of()).get(Setting.AMQP_PORT)).isEqualTo(5672);
  }

  @Test
  void theDefaultFolderIsInTheUsersHome() {
    assertThat(load(Map.of(), Map.of(), Map.of()).get(Setting.DATA_DIR))
        .isEqualTo(Path.of(System.getProperty("user.home"), ".leveret", "data"));
  }

  @ParameterizedTest
  @CsvSource({"2048, 2048", "2KiB, 2048", "2 kb, 2000", "16MiB, 16777216"})
  void sizesTakeUnits(String text, long bytes) {
    assertThat(
            load(Map.of("max.message.size", text), Map.of(), Map.of())
                .get(Setting.MAX_MESSAGE_SIZE))
        .isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "LEVERET_AMQP_PORT, 70000, a port", "LEVERET_AMQP_PORT, five, a port",
        "LEVERET_MAX_MESSAGE_SIZE, 9999999999999GiB, a size",
    "LEVERET_CONSUMER_TIMEOUT, 30, its unit", "LEVERET_MEMORY_BUDGET, 95%, a share",
        "LEVERET_DEFAULT_QUEUE_TYPE, lazy, one of"
  })
  void aBadValueNamesItsSourceAndWhatIsExpected(String variable, String value, String expected) {
    assertThatThrownBy(() -> load(Map.of(), Map.of(), Map.of(variable, value)))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("environment variable " + variable, "'" + value + "'", expected);
  }

  @Test
  void theManualListsExactlyTheSettings() throws IOException {
    Stream<String> rows =
        Files.readString(Path.of("../docs/settings.md"))
            .lines()
            .filter(line -> line.startsWith("| `"));

    assertThat(rows)
        .containsExactlyInAnyOrderElementsOf(
            Setting.all().stream().map(SettingsTest::row).toList());
  }

  private static String row(Setting<?> setting) {
    String byDefault = setting.defaultText().isEmpty() ? "" : "`" + setting.defaultText() + "`";
    return "| `%s` | %s | %s |".formatted(setting.key(), byDefault, setting.description());
  }

  @Test
  void anUnknownKeyIsRefused() {
    assertThatThrownBy(() -> load(Map.of("amqp.prot", "1"), Map.of(), Map.of()))
        .hasMessageContainingAll("'amqp.prot'", "amqp.port");
  }
}
