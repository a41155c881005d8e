package io.leveret.adapter.inflow;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds docs/mdb.md against the activation properties. */
class ManualTest {
  private static String manual() throws IOException {
    return Files.readString(Path.of("../docs/mdb.md"));
  }

  private static List<String[]> rows() throws IOException {
    return manual()
        .lines()
        .dropWhile(line -> !line.startsWith("| Property |"))
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .map(line -> line.substring(1).strip().split(" *\\| *", -1))
        .toList();
  }

  private static List<String> quoted(String text) {
    return Pattern.compile("`(\\w+)[`=]")
        .matcher(text)
        .results()
        .map(name -> name.group(1))
        .toList();
  }

  @Test
  void itNamesEveryPropertyAndItsTableNoOther() throws IOException {
    List<String> properties =
        Files.readAllLines(Path.of("src/main/rar/activation-properties.txt")).stream()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .flatMap(line -> Stream.of(line.split(" +")))
            .toList();

    assertThat(quoted(manual())).containsAll(properties);
    assertThat(rows().stream().flatMap(row -> quoted(row[0] + row[1]).stream()))
        .isNotEmpty()
        .isSubsetOf(properties);
  }

  @Test
  void givingAStatedDefaultChangesNothing() throws Exception {
    MdbConfig byDefault = MdbConfig.of(new Spellings(Map.of()));
    List<String[]> stated = rows().stream().filter(row -> row[2].matches("[`\\d].*")).toList();

    assertThat(stated).hasSizeGreaterThan(10);
    for (String[] row : stated) {
      String value = row[2].replaceAll("`|,.*", "");
      assertThat(MdbConfig.of(new Spellings(Map.of(quoted(row[0]).get(0), value))))
          .as(row[0])
          .usingRecursiveComparison()
          .ignoringFields("limitsAttempts")
          .isEqualTo(byDefault);
    }
  }
}
