package io.leveret.broker.settings;

/** The broker cannot start. The message names the cause and the cure, and is enough by itself. */
public final class StartupException extends RuntimeException {
  public StartupException(String message) {
    super(message);
  }

  public StartupException(String message, Throwable cause) {
    super(message, cause);
  }
}
