package io.leveret.jms.destination;

import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/** The connection that made a temporary destination. */
public interface TemporaryOwner {
  void delete(Location temporary) throws JMSException;

  /** Returns the owner, which a destination that arrived in a message does not have. */
  static TemporaryOwner required(@Nullable TemporaryOwner owner) throws JMSException {
    if (owner == null) {
      throw new JMSException(
          "Delete a temporary destination through the object that its session returned");
    }
    return owner;
  }
}
