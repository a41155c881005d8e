package io.leveret.broker.shovel;

/** A definition that RabbitMQ may take, and Leveret cannot run. An import leaves it out. */
public final class UnsupportedShovelException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  UnsupportedShovelException(String reason) {
    super(reason);
  }
}
