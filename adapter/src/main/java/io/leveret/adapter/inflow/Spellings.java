package io.leveret.adapter.inflow;

import jakarta.resource.spi.InvalidPropertyException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads activation properties that go by several names. The first name that is given counts. */
record Spellings(Map<String, String> given) {
  @Nullable String text(String... names) {
    String name = used(names);
    return name == null ? null : valueOf(name);
  }

  long number(long fallback, long min, long max, String... names) throws InvalidPropertyException {
    String name = used(names);
    if (name == null) {
      return fallback;
    }
    String text = valueOf(name);
    if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
      throw invalid(name, "a whole number from " + min + " to " + max);
    }
    return Long.parseLong(text);
  }

  double factor(double fallback, String name) throws InvalidPropertyException {
    String text = text(name);
    if (text != null && !text.matches("[1-9]\\d{0,2}(\\.\\d+)?")) {
      throw invalid(name, "a number from 1 to 999");
    }
    return text == null ? fallback : Double.parseDouble(text);
  }

  boolean flag(boolean fallback, String... names) throws InvalidPropertyException {
    String name = used(names);
    return name == null ? fallback : "true".equals(choice(name, "true", "false"));
  }

  /** Returns the choice that the value spells, whatever its case, hyphens and underscores. */
  @Nullable String choice(String name, String... choices) throws InvalidPropertyException {
    String text = text(name);
    for (String choice : choices) {
      if (text == null || text.replaceAll("[-_]", "").equalsIgnoreCase(choice.replace("-", ""))) {
        return text == null ? null : choice;
      }
    }
    throw invalid(
        name, "one of " + Stream.of(choices).distinct().collect(Collectors.joining(", ")));
  }

  InvalidPropertyException invalid(String name, String expected) {
    return new InvalidPropertyException(
        "The activation property %s is '%s'. It must be %s."
            .formatted(name, valueOf(name), expected));
  }

  private @Nullable String used(String... names) {
    return Stream.of(names).filter(name -> !valueOf(name).isEmpty()).findFirst().orElse(null);
  }

  private String valueOf(String name) {
    return given.getOrDefault(name, "").strip();
  }
}
