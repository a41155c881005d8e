package io.leveret.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArtifactsIT {
  private static final String JMS_API = "io.leveret.jms.";
  private static final Pattern OWNER =
      Pattern.compile(
          "(?:META-INF/versions/\\d+/)?(?:io/leveret/shaded/)?(?:io/|org/|com/)?(\\w+)/");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "adapter/target/leveret.rar",
        "broker/target/leveret-broker.jar",
        "junit/target/leveret-junit-%s.jar",
        "javax/target/leveret-javax.rar"
      })
  void theNoticesNameWhoseCodeIsInside(String archive) throws IOException {
    String notices;
    try (ZipFile zip = new ZipFile(path(archive).toFile())) {
      ZipEntry entry = zip.getEntry("META-INF/THIRD-PARTY-NOTICES.txt");
      notices = new String(zip.getInputStream(entry).readAllBytes(), UTF_8);
    }
    List<String> libraries =
        notices.lines().filter(line -> line.matches("\\S+:\\S+:\\d\\S*")).toList();

    assertThat(notices).contains("TERMS AND CONDITIONS FOR USE", "The Netty Project");
    assertThat(strangers(archive))
        .isNotEmpty()
        .allSatisfy(owner -> assertThat(libraries).anyMatch(library -> library.contains(owner)));
    assertThat(names(archive)).doesNotContain("META-INF/LICENSE");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "server-config/target/leveret-server.jar",
        "javax/target/leveret-server-javax.jar",
        "jms-bridge/client/target/leveret-jms-client.jar",
        "javax/target/leveret-jms-client-javax.jar"
      })
  void theClientAndTheAddOnHoldNobodyElsesCode(String archive) throws IOException {
    assertThat(strangers(archive)).isEmpty();
  }

  @Test
  void theExtensionBringsNoClassThatCouldClash() throws IOException {
    assertThat(names("junit/target/leveret-junit-%s.jar"))
        .filteredOn(name -> name.endsWith(".class"))
        .allMatch(name -> name.startsWith("io/leveret/"));
  }

  @ParameterizedTest
  @CsvSource({
    "broker/target/leveret-broker-%s, io.leveret.broker.",
    "jms-bridge/target/leveret-jms-%s, " + JMS_API,
    "jms-bridge/client/target/leveret-jms-client, " + JMS_API,
    "junit/target/leveret-junit-%s, io.leveret.junit."
  })
  void thePublicApiHasSourcesAndIsAllThatHasJavadoc(String artifact, String prefix)
      throws IOException {
    List<String> api =
        Page.publicApi().stream()
            .filter(type -> type.startsWith(prefix))
            .map(type -> type.replace('.', '/'))
            .toList();

    assertThat(names(artifact + "-javadoc.jar"))
        .filteredOn(name -> name.matches("io/.*/[A-Z]\\w*\\.html"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(api.stream().map(type -> type + ".html").toList());
    assertThat(names(artifact + "-sources.jar"))
        .containsAll(api.stream().map(type -> type + ".java").toList());
  }

  private static Path path(String archive) {
    return Page.ROOT.resolve(archive.formatted(Page.version()));
  }

  private static List<String> names(String archive) throws IOException {
    try (ZipFile zip = new ZipFile(path(archive).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }

  /** Names those whose code is in an archive, or in the jars in it, by a word of its package. */
  private static Set<String> strangers(String archive) throws IOException {
    List<String> entries = new ArrayList<>();
    try (InputStream in = Files.newInputStream(path(archive))) {
      list(new ZipInputStream(in), entries);
    }
    Set<String> owners = new TreeSet<>();
    for (String name : entries) {
      Matcher owner = OWNER.matcher(name);
      if (name.endsWith(".class") && owner.lookingAt()) {
        owners.add(owner.group(1));
      } else if (name.endsWith("uPlot.iife.min.js")) {
        owners.add("uplot");
      }
    }
    owners.remove("leveret");
    return owners;
  }

  private static void list(ZipInputStream zip, List<String> names) throws IOException {
    for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
      names.add(entry.getName());
      if (entry.getName().endsWith(".jar")) {
        list(new ZipInputStream(zip), names);
      }
    }
  }
}
