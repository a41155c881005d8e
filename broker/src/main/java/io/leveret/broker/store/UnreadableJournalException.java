package io.leveret.broker.store;

import java.io.IOException;

/** The journal is damaged, or of a newer format. The message names the file and the cure. */
public final class UnreadableJournalException extends IOException {
  UnreadableJournalException(String message) {
    super(message);
  }

  public static UnreadableJournalException damaged(String file, long offset, String what) {
    return new UnreadableJournalException(
        "The journal is damaged in %s at offset %d: %s. Restore the data folder from a backup, or save what is left with: java -jar leveret-broker.jar salvage DAMAGED_FOLDER NEW_FOLDER"
            .formatted(file, offset, what));
  }
}
