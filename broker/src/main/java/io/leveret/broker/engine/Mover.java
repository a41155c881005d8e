package io.leveret.broker.engine;

import io.leveret.broker.access.Grant;
import io.leveret.broker.engine.queue.Batch;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Session;
import io.leveret.broker.store.Changes;
import java.util.concurrent.CompletableFuture;

/**
 * Moves a session's deliveries into other queues, as they are addressed and no less durably. Each
 * commit is atomic. For the session's thread.
 */
public final class Mover {
  private final EngineSession session;
  private final EngineConnection connection;
  private Batch batch;

  /** Takes a session that came from this engine. */
  public Mover(Session session) {
    this.session = (EngineSession) session;
    this.connection = this.session.connection;
    this.batch = new Batch(connection.engine.resources);
  }

  /** Adds a move, and tells whether there is such a queue. It takes the right to publish to it. */
  public boolean add(long tag, Message message, String queue) {
    connection.grant.check(Grant.Permission.WRITE, Grant.Kind.EXCHANGE, "");
    MessageQueue target = connection.vhost.findQueue(queue);
    if (target != null) {
      session.ledger.move(tag, message, target, batch);
    }
    return target != null;
  }

  /** Returns the heap that the uncommitted moves take. */
  public long bytes() {
    return batch.bytes();
  }

  /** Makes the moves. If a queue is full it throws, and they must be {@linkplain #undo undone}. */
  public CompletableFuture<Void> commit() {
    CompletableFuture<Void> synced = batch.commit(new Changes());
    batch = new Batch(connection.engine.resources);
    return synced;
  }

  /** Puts back every delivery that has not been moved, with no attempt counted. */
  public void undo() {
    batch.retractTo(session.ledger);
    batch = new Batch(connection.engine.resources);
    session.release(0, true);
    session.flush();
  }
}
