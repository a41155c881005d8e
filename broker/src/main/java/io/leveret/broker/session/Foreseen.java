package io.leveret.broker.session;

import java.util.concurrent.CompletableFuture;

/**
 * A result that is known at once, though it holds only after a sync. A cluster stores it along with
 * the change, so that the next leader can still give it.
 */
public final class Foreseen<T> extends CompletableFuture<T> {
  private final T value;

  @SuppressWarnings("FutureReturnValueIgnored") // The callback passes both outcomes on.
  public Foreseen(T value, CompletableFuture<?> synced) {
    this.value = value;
    synced.whenComplete(
        (done, failure) -> {
          if (failure == null) {
            complete(value);
          } else {
            completeExceptionally(failure);
          }
        });
  }

  public T value() {
    return value;
  }
}
