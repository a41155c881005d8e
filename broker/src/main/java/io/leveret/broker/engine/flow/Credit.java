package io.leveret.broker.engine.flow;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;

/**
 * One connection's allowance of messages on their way to the disk. When it is spent, the connection
 * waits until the journal has given a top-up's worth back.
 */
public final class Credit {
  /** A message costs one credit, and one more for each time this fits into its size. */
  public static final int BYTES_PER_CREDIT = 4 << 10;

  private static final CompletableFuture<Void> AVAILABLE = completedFuture(null);

  private final int initial;
  private final int topUp;
  private long spent;
  private volatile CompletableFuture<Void> available = AVAILABLE;

  public Credit(int initial, int topUp) {
    this.initial = initial;
    this.topUp = Math.min(topUp, initial);
  }

  public CompletableFuture<Void> available() {
    return available;
  }

  /** Spends credit until some work is over, however it ends. */
  @SuppressWarnings("FutureReturnValueIgnored") // The work's owner reports its failure.
  public void spend(long credits, CompletableFuture<?> until) {
    synchronized (this) {
      spent += credits;
      if (spent >= initial && available == AVAILABLE) {
        available = new CompletableFuture<>();
      }
    }
    until.whenComplete((done, failure) -> giveBack(credits));
  }

  private void giveBack(long credits) {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      spent -= credits;
      if (spent > initial - topUp) {
        return;
      }
      waiting = available;
      available = AVAILABLE;
    }
    waiting.complete(null);
  }
}
