package io.leveret.jms;

import io.leveret.broker.session.BrokerException;
import io.leveret.jms.link.Failures;
import jakarta.jms.CompletionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.Message;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Calls a session's completion listeners, in the order of their sends and on a thread of theirs.
 */
final class AsyncSends {
  private static final Logger LOG = System.getLogger(AsyncSends.class.getName());

  private volatile @Nullable ExecutorService executor;
  private volatile @Nullable Thread thread;
  private volatile CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

  synchronized void add(
      CompletableFuture<Void> sent, Message message, CompletionListener listener) {
    ExecutorService current = executor;
    if (current == null) {
      current = Executors.newSingleThreadExecutor(this::newThread);
      executor = current;
    }
    last = CompletableFuture.runAsync(() -> complete(sent, message, listener), current);
  }

  /** Waits until every listener so far has returned. */
  void awaitAll() {
    last.exceptionally(failure -> null).join();
  }

  void close() {
    awaitAll();
    ExecutorService current = executor;
    if (current != null) {
      current.shutdown();
    }
  }

  void checkNotInListener(String action) throws IllegalStateException {
    if (Thread.currentThread().equals(thread)) {
      throw new IllegalStateException("A CompletionListener must not " + action);
    }
  }

  private Thread newThread(Runnable work) {
    Thread made = new Thread(work, "leveret-jms-completion");
    thread = made;
    return made;
  }

  private static void complete(
      CompletableFuture<Void> sent, Message message, CompletionListener listener) {
    Throwable failure = sent.handle((done, thrown) -> thrown).join();
    try {
      if (failure == null) {
        listener.onCompletion(message);
      } else {
        listener.onException(message, Failures.toJms(BrokerException.from(failure)));
      }
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "A CompletionListener threw", e);
    }
  }
}
