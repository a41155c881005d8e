import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Writes an archive's third-party notices from the jars that go into it, and fails the build if one
 * of them has no licence text. The arguments are the file to write, this folder, the local Maven
 * repository, and class paths.
 */
final class Notices {
  private static final String HEADING =
      """
      This archive holds code from the libraries below. Each licence or notice follows the names of
      those that it came with. None of them is a licence for Leveret itself.
      """;

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[1]);
    Path repository = Path.of(arguments[2]).toRealPath();
    Map<String, Set<String>> librariesByText = new LinkedHashMap<>();
    String paths = String.join(File.pathSeparator, List.of(arguments).subList(3, arguments.length));
    for (String path : new TreeSet<>(List.of(paths.split(File.pathSeparator)))) {
      if (!path.endsWith(".jar") || Path.of(path).getFileName().toString().startsWith("leveret-")) {
        continue;
      }
      Path jar = Path.of(path).toRealPath();
      Path version = repository.relativize(jar).getParent();
      Path artifact = version.getParent();
      String group = artifact.getParent().toString().replace(File.separatorChar, '.');
      String library = group + ":" + artifact.getFileName() + ":" + version.getFileName();
      for (String text : texts(jar, group, folder)) {
        librariesByText.computeIfAbsent(text.strip(), first -> new TreeSet<>()).add(library);
      }
    }

    StringBuilder notices = new StringBuilder(HEADING);
    librariesByText.forEach(
        (text, libraries) ->
            notices.append(
                "\n%s\n%s\n\n%s\n".formatted("=".repeat(100), String.join("\n", libraries), text)));
    Path file = Path.of(arguments[0]);
    Files.createDirectories(file.getParent());
    Files.writeString(file, notices);
  }

  private static List<String> texts(Path jar, String group, Path folder) throws IOException {
    List<String> texts = new ArrayList<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().matches("META-INF/.*(LICENSE|NOTICE)[^/]*")) {
          texts.add(new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
        }
      }
    }
    if (!texts.isEmpty()) {
      return texts;
    }
    Properties kept = new Properties();
    try (Reader in = Files.newBufferedReader(folder.resolve("texts.properties"))) {
      kept.load(in);
    }
    if (!kept.containsKey(group)) {
      throw new IllegalStateException(
          "%s carries no licence. Add %s to notices/texts.properties.".formatted(jar, group));
    }
    for (String name : kept.getProperty(group).split(" +")) {
      texts.add(Files.readString(folder.resolve(name)));
    }
    return texts;
  }
}
