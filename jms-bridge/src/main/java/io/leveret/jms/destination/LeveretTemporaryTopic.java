package io.leveret.jms.destination;

import jakarta.jms.JMSException;
import jakarta.jms.TemporaryTopic;
import org.jspecify.annotations.Nullable;

/** An exchange that ends with its connection. */
public final class LeveretTemporaryTopic extends LeveretTopic implements TemporaryTopic {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable TemporaryOwner owner;

  public LeveretTemporaryTopic(Location location, @Nullable TemporaryOwner owner) {
    super(location);
    this.owner = owner;
  }

  @Override
  public void delete() throws JMSException {
    TemporaryOwner.required(owner).delete(location());
  }
}
