package io.leveret.checks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A text file of the repository, such as a page of the manual. */
record Page(Path path, String text) {
  static final Path ROOT = Path.of("..");

  static Page at(Path path) {
    try {
      return new Page(path, Files.readString(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Page> manual() throws IOException {
    try (Stream<Path> top = Files.list(ROOT);
        Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(top, docs)
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .map(Page::at)
          .toList();
    }
  }

  static String version() {
    return at(ROOT.resolve("pom.xml")).find("<version>(.*)</version>").get(0).group(1);
  }

  /** Returns the full names of the types that the manual calls the public API. */
  static List<String> publicApi() {
    List<String> types = new ArrayList<>();
    for (MatchResult row :
        at(ROOT.resolve("docs/embedding.md"))
            .find("(?m)^\\| `(io\\.leveret[.a-z]+)` \\|(.*?)\\|")) {
      for (String type : row.group(2).replace("`", "").split(",", 0)) {
        types.add(row.group(1) + "." + type.strip());
      }
    }
    return types;
  }

  List<MatchResult> find(String pattern) {
    return Pattern.compile(pattern).matcher(text).results().toList();
  }

  Page withoutCodeBlocks() {
    return new Page(path, text.replaceAll("(?ms)^ *```.*?^ *```", ""));
  }

  @Override
  public String toString() {
    return ROOT.relativize(path).toString();
  }
}
