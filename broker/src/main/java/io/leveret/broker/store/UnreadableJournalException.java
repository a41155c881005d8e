package io.leveret.broker.store;

import io.leveret.broker.util.Text;
import java.io.IOException;

/** The journal is damaged, or of a newer format. The message names the file and the cure. */
public final class UnreadableJournalException extends IOException {
  private final boolean newer;

  private UnreadableJournalException(String message, boolean newer) {
    super(message);
    this.newer = newer;
  }

  public boolean isOfNewerFormat() {
    return newer;
  }

  public static UnreadableJournalException newer(String file, int version, int supported) {
    return new UnreadableJournalException(
        "%s has format %d, and this Leveret reads up to %d. Run a newer Leveret on it."
            .formatted(file, version, supported),
        true);
  }

  /** For a record that passes its checksum, and that the engine or salvage can make no sense of. */
  public static UnreadableJournalException malformedDefinition(
      String folder, RuntimeException cause) {
    UnreadableJournalException refusal =
        new UnreadableJournalException(
            "A definition in the journal in %s is malformed (%s). Restore the data folder from a backup."
                .formatted(folder, Text.printable(cause.toString())),
            false);
    refusal.initCause(cause);
    return refusal;
  }

  public static UnreadableJournalException damaged(String file, long offset, String what) {
    return new UnreadableJournalException(
        "The journal is damaged in %s at offset %d: %s. Restore the data folder from a backup, or save what is left with: java -jar leveret-broker.jar salvage DAMAGED_FOLDER NEW_FOLDER"
            .formatted(file, offset, what),
        false);
  }
}
