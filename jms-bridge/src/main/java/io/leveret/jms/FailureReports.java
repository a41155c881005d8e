package io.leveret.jms;

import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Tells a connection's ExceptionListener, or else the log, of failures that have no caller. */
final class FailureReports {
  private static final Logger LOG = System.getLogger(FailureReports.class.getName());

  private volatile @Nullable ExceptionListener listener;
  private volatile @Nullable ClassLoader application;

  @Nullable ExceptionListener listener() {
    return listener;
  }

  void sendTo(@Nullable ExceptionListener next) {
    application = Thread.currentThread().getContextClassLoader();
    listener = next;
  }

  /** The listener gets a thread of its own, since it may close the connection. */
  void report(JMSException failure) {
    ExceptionListener target = listener;
    if (target == null) {
      LOG.log(
          Level.WARNING,
          "A JMS connection with no ExceptionListener failed: {0}",
          failure.getMessage());
      return;
    }
    Thread thread = new Thread(() -> tellInTurn(target, failure), "leveret-jms-exception");
    thread.setContextClassLoader(application);
    thread.start();
  }

  private synchronized void tellInTurn(ExceptionListener target, JMSException failure) {
    target.onException(failure);
  }
}
