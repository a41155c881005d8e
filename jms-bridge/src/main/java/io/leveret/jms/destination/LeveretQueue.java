package io.leveret.jms.destination;

import jakarta.jms.Queue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queue or a stream. See {@link Location} for its names. */
public class LeveretQueue extends LeveretDestination implements Queue {
  private static final long serialVersionUID = 1L;

  public LeveretQueue() {
    super("");
  }

  public LeveretQueue(@Nullable String name) {
    super(Objects.requireNonNullElse(name, ""));
  }

  LeveretQueue(Location location) {
    super(location);
  }

  @Override
  public String getQueueName() {
    return getName();
  }
}
