package io.leveret.junit;

import io.leveret.broker.Broker;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker on free loopback ports, in a folder that goes when it is closed. */
record TemporaryBroker(Broker broker, Path folder) implements AutoCloseable {
  private static final Map<String, String> ISOLATED =
      Map.of(
          "amqp.host", "127.0.0.1",
          "amqp.port", "0",
          "amqp.tls.port", "0",
          "management.host", "127.0.0.1",
          "management.port", "0");

  static TemporaryBroker start(Map<String, String> given, @Nullable URL definitions)
      throws IOException {
    Path folder = Files.createTempDirectory("leveret-test-");
    try {
      Map<String, String> settings = new HashMap<>(ISOLATED);
      settings.put("data.dir", folder.resolve("data").toString());
      if (definitions != null) {
        // The resource may be in a jar. Its name is kept for the broker's messages.
        String path = definitions.getPath();
        Path file = folder.resolve("copy-of-" + path.substring(path.lastIndexOf('/') + 1));
        try (InputStream in = definitions.openStream()) {
          Files.copy(in, file);
        }
        settings.put("definitions.file", file.toString());
      }
      // To the broker a blank value is none, which would bring back the user's real data folder.
      given.forEach((key, value) -> settings.merge(key, value, TemporaryBroker::unlessBlank));
      return new TemporaryBroker(Broker.start(settings), folder);
    } catch (IOException | RuntimeException | Error e) {
      delete(folder);
      throw e;
    }
  }

  private static String unlessBlank(String ours, String given) {
    return given.isBlank() ? ours : given;
  }

  @Override
  public void close() {
    broker.close();
    delete(folder);
  }

  private static void delete(Path folder) {
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot remove " + folder, e);
    }
  }
}
