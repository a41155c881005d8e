package io.leveret.broker.cli;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.salvage.Salvage;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.FolderInUseException;
import io.leveret.broker.store.disk.LocalDisk;
import io.leveret.broker.store.disk.ReadOnlyDisk;
import io.leveret.broker.util.Text;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "salvage",
    description =
        "Recovers what it can from a damaged data folder into a new one, and reports the rest.",
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:The new folder is ready, and no damage was found",
      "1:It failed, and the new folder must not be used",
      "2:The command line is wrong",
      "3:The new folder is ready, and the report names damage"
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class SalvageCommand implements Callable<Integer> {
  private static final int DAMAGE_FOUND = 3;

  @Spec CommandSpec spec;

  @Parameters(index = "0", paramLabel = "DAMAGED_FOLDER", description = "It is only read.")
  Path damaged;

  @Parameters(
      index = "1",
      paramLabel = "NEW_FOLDER",
      description = "It must be empty, or not exist yet.")
  Path target;

  @Override
  public Integer call() {
    try {
      return print(salvage());
    } catch (FolderInUseException e) {
      return fail("The folder is locked by " + e.getMessage() + ". Stop that first.");
    } catch (IOException e) {
      return fail(e instanceof FileSystemException ? e.toString() : String.valueOf(e.getMessage()));
    }
  }

  private Salvage.Report salvage() throws IOException {
    if (!Files.isDirectory(damaged)) {
      throw new IOException(damaged + " is not a folder.");
    }
    checkTarget();
    try (Disk from = new ReadOnlyDisk(damaged)) {
      Salvage salvage = new Salvage(from);
      try (Disk to = LocalDisk.open(target)) {
        return salvage.into(to);
      }
    }
  }

  private void checkTarget() throws IOException {
    Path existing = target.toAbsolutePath();
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    if (existing.toRealPath().startsWith(damaged.toRealPath())) {
      throw new IOException(target + " must lie outside the damaged folder.");
    }
    if (Files.exists(target)) {
      try (Stream<Path> files = Files.list(target)) {
        if (files.anyMatch(file -> !file.endsWith("lost+found"))) {
          throw new IOException(target + " is not empty.");
        }
      }
    }
  }

  private int print(Salvage.Report report) {
    PrintWriter out = spec.commandLine().getOut();
    report.findings().forEach(finding -> out.println(Text.printable(finding)));
    out.println(
        report.findings().isEmpty()
            ? "No damage was found."
            : "Lost records may have been messages, acks, or changes to queues, users and permissions: check those before clients connect.");
    out.printf(
        "Queues and streams saved: %d. Messages in the journal: %d.%nThe new folder is %s: set %s to it.%n",
        report.queues(), report.messages(), target, Setting.DATA_DIR);
    out.flush();
    return report.findings().isEmpty() ? 0 : DAMAGE_FOUND;
  }

  private int fail(String why) {
    spec.commandLine().getErr().println("Leveret cannot salvage. " + why);
    return 1;
  }
}
