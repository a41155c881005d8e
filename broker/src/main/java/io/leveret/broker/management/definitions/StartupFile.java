package io.leveret.broker.management.definitions;

import static java.lang.System.Logger.Level.ERROR;
import static java.lang.System.Logger.Level.INFO;

import io.leveret.broker.admin.Administration;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.util.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The definitions file that is loaded at every start. */
@SuppressWarnings("ArrayRecordComponent") // It is never changed or compared.
public record StartupFile(Path path, byte[] text, Import definitions) {
  private static final System.Logger LOG = System.getLogger(StartupFile.class.getName());

  /** Reads the file that the settings name, if they name one. */
  public static Optional<StartupFile> from(Settings settings) {
    return settings
        .find(Setting.DEFINITIONS_FILE)
        .map(
            path -> {
              try {
                if (Files.size(path) > Import.MAX_BYTES) {
                  throw failure(path, "it is larger than " + Import.MAX_BYTES + " bytes");
                }
                byte[] text = Files.readAllBytes(path);
                return new StartupFile(path, text, new Import(text, null));
              } catch (IOException e) {
                throw failure(
                    path,
                    e instanceof NoSuchFileException ? "there is no such file" : e.toString());
              } catch (IllegalArgumentException e) {
                throw failure(path, e.getMessage());
              }
            });
  }

  public void applyTo(Administration administration) {
    try {
      definitions.applyTo(administration).join();
      report(null);
    } catch (IllegalArgumentException | BrokerException | CompletionException e) {
      throw failure(path, e.getMessage());
    }
  }

  /** Logs that it has been loaded, or why a cluster's leader has refused it. */
  public void report(@Nullable String refusal) {
    if (refusal == null) {
      LOG.log(INFO, "Loaded the definitions in " + path);
    } else {
      LOG.log(ERROR, failure(path, refusal).getMessage());
    }
  }

  private static StartupException failure(Path path, @Nullable String why) {
    return new StartupException(
        "Cannot load %s, which %s names: %s. Nothing of it was applied."
            .formatted(path, Setting.DEFINITIONS_FILE, Text.printable(why)));
  }
}
