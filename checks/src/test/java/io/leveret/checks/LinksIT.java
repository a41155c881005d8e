package io.leveret.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LinksIT {
  @ParameterizedTest
  @MethodSource("io.leveret.checks.Page#manual")
  void eachRelativeLinkLeadsToAFileAndAHeading(Page page) {
    assertThat(links(page).stream().filter(link -> !leadsSomewhere(page, link)))
        .as("Broken links in " + page)
        .isEmpty();
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    List<String> links = links(Page.at(Page.ROOT.resolve("README.md")));
    assertThat(Page.manual().stream().map(page -> page.toString().replace('\\', '/')))
        .filteredOn(name -> !name.equals("README.md") && !links.contains(name))
        .as("Pages that the README lacks")
        .isEmpty();
  }

  @Test
  void eachDependencyNamesThisVersion() throws IOException {
    String dependency = "<artifactId>leveret-.*\\s*<version>(.*)</version>";
    assertThat(Page.manual().stream().flatMap(page -> page.find(dependency).stream()))
        .extracting(match -> match.group(1))
        .containsOnly(Page.version());
  }

  private static List<String> links(Page page) {
    return page.withoutCodeBlocks().find("`[^`\n]*`|]\\((?![a-z]+:)([^)]+)\\)").stream()
        .map(match -> match.group(1))
        .filter(link -> link != null)
        .toList();
  }

  private static boolean leadsSomewhere(Page from, String link) {
    String[] parts = link.split("#", 2);
    Path file = parts[0].isEmpty() ? from.path() : from.path().resolveSibling(parts[0]);
    return Files.exists(file) && (parts.length == 1 || anchors(Page.at(file)).contains(parts[1]));
  }

  /** Names the headings as GitHub does. */
  private static Set<String> anchors(Page page) {
    Set<String> anchors = new HashSet<>();
    for (MatchResult heading : page.withoutCodeBlocks().find("(?m)^#+ (.*)")) {
      String name =
          heading
              .group(1)
              .toLowerCase(Locale.ROOT)
              .replaceAll("(?U)[^\\w -]", "")
              .replace(' ', '-');
      for (int twin = 0; !anchors.add(twin == 0 ? name : name + "-" + twin); twin++) {}
    }
    return anchors;
  }
}
