package io.leveret.broker.session;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** A refusal. Its message is the AMQP reply text, such as {@code NOT_FOUND - no queue ...}. */
public final class BrokerException extends RuntimeException {
  private final ReplyCode code;

  BrokerException(ReplyCode code, String reason) {
    super(code + " - " + reason);
    this.code = code;
  }

  /** Returns the refusal behind a failed future, or else an internal error with that cause. */
  public static BrokerException from(Throwable failure) {
    boolean wrapped =
        failure instanceof CompletionException || failure instanceof ExecutionException;
    Throwable cause = wrapped && failure.getCause() != null ? failure.getCause() : failure;
    if (cause instanceof BrokerException refusal) {
      return refusal;
    }
    BrokerException internal =
        ReplyCode.INTERNAL_ERROR.because(Objects.toString(cause.getMessage(), cause.toString()));
    internal.initCause(cause);
    return internal;
  }

  /**
   * Waits for a result, or throws its refusal. An interrupt does not end the wait, or the outcome
   * would be unknown.
   */
  public static <T> T await(CompletableFuture<T> outcome) {
    try {
      return outcome.join();
    } catch (CompletionException e) {
      throw from(e);
    }
  }

  /** Refuses a message for its size, which is unsigned. */
  public static BrokerException tooLarge(long bodyBytes, long limit) {
    return ReplyCode.PRECONDITION_FAILED.because(
        "message size %s is larger than configured max size %d"
            .formatted(Long.toUnsignedString(bodyBytes), limit));
  }

  /** Refuses a message that would take open transactions past their limit. */
  public static BrokerException transactionsTooLarge(long limit) {
    return ReplyCode.PRECONDITION_FAILED.because(
        "open transactions may hold %d bytes of messages in all: commit more often, or raise the memory budget"
            .formatted(limit));
  }

  /** Returns the message without the code in front. */
  public String reason() {
    return String.valueOf(getMessage()).substring((code + " - ").length());
  }

  public ReplyCode code() {
    return code;
  }
}
