package io.leveret.jms.link;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.InvalidSelectorRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.JMSSecurityRuntimeException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageNotWriteableRuntimeException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.ResourceAllocationRuntimeException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionInProgressRuntimeException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the broker's refusals into JMS exceptions, and those into their unchecked twins. */
public final class Failures {
  /** Work that gives a result. */
  public interface Call<T> {
    T call() throws JMSException;
  }

  /** Work that may give a result. */
  public interface Lookup<T> {
    @Nullable T call() throws JMSException;
  }

  /** Work that gives none. */
  public interface Action {
    void run() throws JMSException;
  }

  private Failures() {}

  public static JMSException toJms(BrokerException refusal) {
    String reason = refusal.getMessage();
    String code = Integer.toString(refusal.code().number());
    return causedBy(
        switch (refusal.code()) {
          case ACCESS_REFUSED, NOT_ALLOWED -> new JMSSecurityException(reason, code);
          case NOT_FOUND, NO_ROUTE, RESOURCE_LOCKED ->
              new InvalidDestinationException(reason, code);
          case RESOURCE_ERROR -> new ResourceAllocationException(reason, code);
          default -> new JMSException(reason, code);
        },
        refusal);
  }

  public static <E extends JMSException> E causedBy(E failure, Exception cause) {
    failure.setLinkedException(cause);
    failure.initCause(cause);
    return failure;
  }

  public static <T> T unchecked(Call<T> call) {
    return Objects.requireNonNull(uncheckedOrNull(call::call));
  }

  public static <T> @Nullable T uncheckedOrNull(Lookup<T> call) {
    try {
      return call.call();
    } catch (JMSException e) {
      throw toUnchecked(e);
    }
  }

  public static void runUnchecked(Action action) {
    try {
      action.run();
    } catch (JMSException e) {
      throw toUnchecked(e);
    }
  }

  private static JMSRuntimeException toUnchecked(JMSException e) {
    String reason = e.getMessage();
    String code = e.getErrorCode();
    if (e instanceof IllegalStateException) {
      return new IllegalStateRuntimeException(reason, code, e);
    } else if (e instanceof InvalidClientIDException) {
      return new InvalidClientIDRuntimeException(reason, code, e);
    } else if (e instanceof InvalidDestinationException) {
      return new InvalidDestinationRuntimeException(reason, code, e);
    } else if (e instanceof InvalidSelectorException) {
      return new InvalidSelectorRuntimeException(reason, code, e);
    } else if (e instanceof JMSSecurityException) {
      return new JMSSecurityRuntimeException(reason, code, e);
    } else if (e instanceof MessageFormatException) {
      return new MessageFormatRuntimeException(reason, code, e);
    } else if (e instanceof MessageNotWriteableException) {
      return new MessageNotWriteableRuntimeException(reason, code, e);
    } else if (e instanceof ResourceAllocationException) {
      return new ResourceAllocationRuntimeException(reason, code, e);
    } else if (e instanceof TransactionInProgressException) {
      return new TransactionInProgressRuntimeException(reason, code, e);
    } else if (e instanceof TransactionRolledBackException) {
      return new TransactionRolledBackRuntimeException(reason, code, e);
    }
    return new JMSRuntimeException(reason, code, e);
  }

  /** Tells whether a failure comes of a lost connection, and so says nothing of the request. */
  public static boolean isOutage(Exception failure) {
    return failure.getCause() instanceof BrokerException refusal
        && refusal.code() == ReplyCode.CONNECTION_FORCED;
  }
}
