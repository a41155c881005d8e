package io.leveret.broker.engine.queue;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The values of {@code x-queue-type}. */
public enum QueueType {
  /** Keeps a message across a restart if it is persistent. */
  CLASSIC,
  /** Keeps every message across a restart, and limits deliveries by default. */
  QUORUM,
  /** Keeps every message, also after it has been read. */
  STREAM;

  public static final String ARGUMENT = "x-queue-type";

  public static Optional<QueueType> named(String name) {
    return Stream.of(values()).filter(type -> type.toString().equals(name)).findAny();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
