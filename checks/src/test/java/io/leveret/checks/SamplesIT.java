package io.leveret.checks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles the manual's Java. A sample is statements, or else members or classes. It may write
 * <code>{ ... }</code> for a body, use the variables below, and import whatever is not imported.
 */
class SamplesIT {
  private static final String PACKAGES =
      """
      java.nio.file java.time java.util jakarta.annotation jakarta.ejb jakarta.inject jakarta.jms
      org.junit.jupiter.api org.junit.jupiter.api.extension org.springframework.test.context""";
  private static final String VARIABLES = "Broker broker; JMSContext jms; String password;";
  private static final Pattern DECLARATION =
      Pattern.compile("(?m)^(@|(public|private|static|class|interface|record|void) )");
  private static final String IMPORT = "(?m)^import .*;";

  @Test
  void everySampleCompiles(@TempDir Path folder) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Page page : Page.manual()) {
      for (MatchResult sample : page.find("(?ms)^ *```java\n(.*?)^ *```")) {
        long line = page.text().substring(0, sample.start(1)).lines().count();
        String name = page.toString().replaceAll("\\W", "_") + "_" + line;
        Path file = folder.resolve(name + ".java");
        // Each line keeps its number in the page, for the compiler's messages.
        Files.writeString(file, "\n".repeat((int) line - 1) + source(name, sample.group(1)));
        files.add(file);
      }
    }
    assertThat(files).hasSizeGreaterThan(5);

    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StringWriter errors = new StringWriter();
    try (StandardJavaFileManager manager = javac.getStandardFileManager(null, null, null)) {
      List<String> options = List.of("-proc:none", "-encoding", "UTF-8", "-d", folder.toString());
      boolean compiles =
          javac
              .getTask(
                  errors, manager, null, options, null, manager.getJavaFileObjectsFromPaths(files))
              .call();
      assertThat(compiles).withFailMessage(errors::toString).isTrue();
    }
  }

  private static String source(String name, String sample) {
    String imports =
        Stream.of(
                Stream.of(PACKAGES.split("\\s")).map(each -> "import " + each + ".*;"),
                Page.publicApi().stream().map(type -> "import " + type + ";"),
                Pattern.compile(IMPORT).matcher(sample).results().map(MatchResult::group))
            .flatMap(lines -> lines)
            .collect(joining());
    String code = "\n" + sample.replaceAll(IMPORT, "").replace("{ ... }", "{}");
    String members =
        DECLARATION.matcher(code).find() ? code : "void run() throws Exception {" + code + "}";
    return "%s class %s { %s %s }".formatted(imports, name, VARIABLES, members);
  }
}
