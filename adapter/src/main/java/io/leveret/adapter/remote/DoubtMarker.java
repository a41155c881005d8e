package io.leveret.adapter.remote;

import io.leveret.adapter.backend.DurableFiles;
import io.leveret.broker.session.ReplyCode;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file that says that a run may have left branches in doubt. Payara looks for those once, at its
 * start, and forgets its decisions if the broker is away just then. Other servers need no file.
 */
final class DoubtMarker {
  private final boolean onPayara = System.getProperty("com.sun.aas.instanceRoot") != null;
  private final Path file;
  private volatile boolean inherited;
  private volatile boolean written;

  DoubtMarker(Path folder) {
    this.file = folder.resolve("remote-branches-in-doubt");
    this.inherited = onPayara && Files.exists(file);
  }

  /** Tells whether an earlier run left it, and the server has not looked for branches since. */
  boolean isInherited() {
    return inherited;
  }

  void scanned() {
    inherited = false;
  }

  void set() {
    if (onPayara && !written) {
      try {
        DurableFiles.write(file, "");
        written = true;
      } catch (IOException e) {
        throw ReplyCode.PRECONDITION_FAILED.because(
            "a two-phase commit needs a data folder that can be written: " + e);
      }
    }
  }

  void clear() {
    try {
      if (onPayara && !inherited) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      System.getLogger(DoubtMarker.class.getName()).log(Level.WARNING, "Cannot delete " + file, e);
    }
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
