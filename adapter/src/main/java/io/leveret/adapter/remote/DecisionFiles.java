package io.leveret.adapter.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.adapter.backend.DurableFiles;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.settings.StartupException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Keeps the decisions that the broker has missed, a file for each, through a redeploy. Payara would
 * not repeat them before its own next start. Thread-safe.
 */
final class DecisionFiles {
  private static final System.Logger LOG = System.getLogger(DecisionFiles.class.getName());
  private static final String ENDING = ".decision";

  private final Path folder;

  record Decision(BranchId id, boolean commit, String vhost) {}

  DecisionFiles(Path dataFolder) {
    this.folder = dataFolder.resolve("owed-decisions");
  }

  List<Decision> readAll() {
    List<Decision> all = new ArrayList<>();
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + ENDING)) {
        for (Path file : files) {
          String[] parts = Files.readString(file).split(":", 5);
          BranchId id = new BranchId(Integer.parseInt(parts[0]), parts[1], parts[2]);
          all.add(new Decision(id, parts[3].equals("commit"), parts[4]));
        }
      } catch (IOException | NumberFormatException | IndexOutOfBoundsException e) {
        throw new StartupException(
            "The files in %s cannot be read (%s). Delete them, and restart the server."
                .formatted(folder, e));
      }
    }
    return all;
  }

  void save(Decision decision) {
    String text = decision.id + (decision.commit ? ":commit:" : ":rollback:") + decision.vhost;
    try {
      DurableFiles.write(fileOf(decision.id), text);
    } catch (IOException e) {
      LOG.log(Level.WARNING, "After a redeploy, only recovery can settle " + decision.id, e);
    }
  }

  void delete(BranchId id) {
    try {
      Files.deleteIfExists(fileOf(id));
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Cannot delete " + fileOf(id), e);
    }
  }

  /** An id can be too long for a file's name. */
  private Path fileOf(BranchId id) {
    return folder.resolve(UUID.nameUUIDFromBytes(id.toString().getBytes(UTF_8)) + ENDING);
  }
}
