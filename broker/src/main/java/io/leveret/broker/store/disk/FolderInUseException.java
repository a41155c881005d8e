package io.leveret.broker.store.disk;

import java.io.IOException;

/** The data folder is locked. The message says by whom. */
public final class FolderInUseException extends IOException {
  FolderInUseException(String holder) {
    super(holder);
  }
}
