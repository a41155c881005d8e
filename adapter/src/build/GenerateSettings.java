import io.leveret.broker.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the JavaBean properties and the ra.xml that servers need, so that each setting is declared
 * once. The arguments are the folder of templates and the build folder.
 */
final class GenerateSettings {
  private static final String BEAN =
      """
      package %s;

      /** Generated bean properties. */
      @javax.annotation.processing.Generated("GenerateSettings")
      public abstract class %s implements java.io.Serializable {
        private final java.util.Map<String, String> given = new java.util.HashMap<>();

        /** Returns the values that were set. */
        final java.util.Map<String, String> given() {
          return java.util.Map.copyOf(given);
        }
      %s}
      """;
  private static final String ACCESSORS =
      """

        public @org.jspecify.annotations.Nullable String get%1$s() {
          return given.get("%2$s");
        }

        public void set%1$s(@org.jspecify.annotations.Nullable String value) {
          given.compute("%2$s", (key, old) -> value);
        }
      """;
  private static final String CONFIG_PROPERTY =
      "<config-property><config-property-name>%s</config-property-name>"
          + "<config-property-type>java.lang.String</config-property-type>"
          + "<config-property-confidential>%b</config-property-confidential></config-property>";

  public static void main(String[] arguments) throws IOException {
    Path templates = Path.of(arguments[0]);
    Path target = Path.of(arguments[1]);

    Map<String, String> settings = new LinkedHashMap<>();
    Setting.all().forEach(setting -> settings.put(setting.configProperty(), setting.key()));
    writeBean(target, "io.leveret.adapter", "SettingProperties", settings);

    Map<String, String> activation = new LinkedHashMap<>();
    Files.readAllLines(templates.resolve("activation-properties.txt")).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .flatMap(line -> Stream.of(line.strip().split(" +")))
        .forEach(name -> activation.put(name, name));
    writeBean(target, "io.leveret.adapter.inflow", "ActivationProperties", activation);

    write(
        target.resolve("ra.xml"),
        Files.readString(templates.resolve("ra.xml"))
            .replaceAll("<!--.*each setting.*-->", configProperties(settings.keySet()))
            .replaceAll(
                "<!--.*the factory's.*-->",
                configProperties(List.of("vhost", "user", "userName", "password", "clientId"))));
  }

  private static String configProperties(Collection<String> names) {
    return names.stream()
        .map(name -> CONFIG_PROPERTY.formatted(name, name.matches("(?i).*(password|secret)|remoteAddress")))
        .collect(Collectors.joining("\n    "));
  }

  private static void writeBean(Path target, String pack, String name, Map<String, String> keys)
      throws IOException {
    StringBuilder accessors = new StringBuilder();
    keys.forEach(
        (property, key) ->
            accessors.append(
                ACCESSORS.formatted(
                    Character.toUpperCase(property.charAt(0)) + property.substring(1), key)));
    Path folder = target.resolve("generated-sources/settings").resolve(pack.replace('.', '/'));
    write(folder.resolve(name + ".java"), BEAN.formatted(pack, name, accessors));
  }

  /** Leaves an unchanged file alone, so that it is not compiled again. */
  private static void write(Path file, String text) throws IOException {
    if (!Files.exists(file) || !Files.readString(file).equals(text)) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, text);
    }
  }
}
