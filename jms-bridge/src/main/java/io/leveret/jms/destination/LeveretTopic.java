package io.leveret.jms.destination;

import jakarta.jms.Topic;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An exchange with a routing or binding key. See {@link Location} for its names. */
public class LeveretTopic extends LeveretDestination implements Topic {
  private static final long serialVersionUID = 1L;

  public LeveretTopic() {
    super("");
  }

  public LeveretTopic(@Nullable String name) {
    super(Objects.requireNonNullElse(name, ""));
  }

  LeveretTopic(Location location) {
    super(location);
  }

  @Override
  public String getTopicName() {
    return getName();
  }
}
