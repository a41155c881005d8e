package io.leveret.adapter.bridge;

/** A way to make a batch take effect on both sides. It owns the other provider's end. */
interface Committer extends AutoCloseable {
  /** Begins a batch on both sides, and returns the other provider's. */
  End begin() throws Exception;

  void commit(boolean empty) throws Exception;

  /** Rolls back a batch that was begun, and disconnects from the other provider. */
  @Override
  @SuppressWarnings("try") // Nothing here waits in a way that throws InterruptedException.
  void close() throws Exception;
}
