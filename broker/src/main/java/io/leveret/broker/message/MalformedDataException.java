package io.leveret.broker.message;

/** Bytes that are not the AMQP value they were given as. */
public final class MalformedDataException extends IllegalArgumentException {
  public MalformedDataException(String message) {
    super(message);
  }
}
