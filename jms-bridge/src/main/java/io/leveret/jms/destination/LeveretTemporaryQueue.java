package io.leveret.jms.destination;

import jakarta.jms.JMSException;
import jakarta.jms.TemporaryQueue;
import org.jspecify.annotations.Nullable;

/** A queue that ends with its connection. */
public final class LeveretTemporaryQueue extends LeveretQueue implements TemporaryQueue {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable TemporaryOwner owner;

  public LeveretTemporaryQueue(Location location, @Nullable TemporaryOwner owner) {
    super(location);
    this.owner = owner;
  }

  @Override
  public void delete() throws JMSException {
    TemporaryOwner.required(owner).delete(location());
  }
}
