package io.leveret.ee8;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchivesIT {
  @TempDir Path classes;

  @ParameterizedTest
  @ValueSource(
      strings = {"leveret-javax.rar", "leveret-jms-client-javax.jar", "leveret-server-javax.jar"})
  void nothingLinksToJakartaOrNamesItInAString(String archive) throws IOException {
    unpack(Files.readAllBytes(Path.of("target", archive)));
    StringWriter links = new StringWriter();
    PrintWriter out = new PrintWriter(links);
    ToolProvider.findFirst("jdeps").orElseThrow().run(out, out, classes.toString());

    assertThat(links.toString()).containsPattern("javax\\.(jms|inject)").doesNotContain("jakarta");
  }

  private void unpack(byte[] archive) throws IOException {
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
      for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
        String name = entry.getName();
        byte[] bytes = zip.readAllBytes();
        if (name.matches("leveret-.*\\.jar")) {
          unpack(bytes);
        } else if (name.matches(".*\\.class|META-INF/ra.xml")) {
          assertThat(new String(bytes, ISO_8859_1).contains("jakarta.")).as(name).isFalse();
          Files.write(classes.resolve(name.replace('/', '.')), bytes);
        }
      }
    }
  }
}
