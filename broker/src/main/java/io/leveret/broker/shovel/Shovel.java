package io.leveret.broker.shovel;

import io.leveret.broker.message.Message;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connector;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.transfer.Worker;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A running shovel. Its source stays connected while its destination fails, since giving messages
 * back would use up their attempts there, and an exchange's queue would go.
 */
public final class Shovel {
  private static final long IDLE_MS = 250;

  private final ShovelSpec spec;
  private final Connector here;
  private final Consumer<Shovel> finished;
  private final Worker worker;
  private @Nullable Shovel predecessor;
  private @Nullable Source source;

  /**
   * After a refusal the rest of the batch goes singly. That shows the reason, and a message that is
   * refused again puts no others in doubt.
   */
  private boolean refused;

  Shovel(ShovelSpec spec, Connector here, @Nullable Shovel predecessor, Consumer<Shovel> finished) {
    this.spec = spec;
    this.here = here;
    this.predecessor = predecessor;
    this.finished = finished;
    this.worker =
        new Worker(
            "leveret-shovel",
            "The shovel '%s' in vhost '%s'".formatted(spec.name, spec.vhost),
            spec.reconnection,
            new Worker.Job() {
              @Override
              public void run() throws InterruptedException {
                attempt();
              }

              @Override
              public void end() {
                dropSource();
              }

              @Override
              public void abort() {
                spec.source.abort();
                spec.destination.abort();
              }
            });
  }

  public ShovelSpec spec() {
    return spec;
  }

  public Worker worker() {
    return worker;
  }

  private void attempt() throws InterruptedException {
    if (predecessor != null) {
      predecessor.worker.stop();
      predecessor = null;
    }
    if (worker.isStopping()) {
      return;
    }
    Source from = atSource(this::openSource);
    try (Destination to = new Destination(spec.destination, here, worker)) {
      while (!from.isExhausted()) {
        List<Delivery> batch = atSource(() -> from.batch(IDLE_MS));
        if (worker.isStopping()) {
          return;
        }
        to.checkOpen();
        BitSet confirmed = forward(batch, to);
        int moved = atSource(() -> from.settle(confirmed));
        if (moved > 0 || batch.isEmpty()) {
          worker.progress(moved);
        }
      }
    } catch (BrokerException | IllegalStateException e) {
      throw new Failure("at its destination", e);
    }
    dropSource();
    finished.accept(this);
  }

  private BitSet forward(List<Delivery> batch, Destination to) throws InterruptedException {
    BitSet confirmed = new BitSet();
    if (batch.isEmpty()) {
      return confirmed;
    } else if (refused) {
      to.publishAlone(rewrite(batch.get(0)));
      refused = batch.size() > 1;
      confirmed.set(0);
      return confirmed;
    }
    confirmed = to.publish(batch.stream().map(this::rewrite).toList());
    refused = confirmed.cardinality() < batch.size();
    return confirmed;
  }

  private Message rewrite(Delivery delivery) {
    return spec.rewriter.apply(delivery.message());
  }

  private Source openSource() {
    if (source == null) {
      source = new Source(spec, here, worker.forwarded());
    }
    source.checkOpen();
    return source;
  }

  private <T> T atSource(Step<T> step) throws InterruptedException {
    try {
      return step.take();
    } catch (RuntimeException e) {
      dropSource();
      throw new Failure("at its source", e);
    }
  }

  private void dropSource() {
    Source open = source;
    source = null;
    if (open != null) {
      open.close();
    }
  }

  private interface Step<T> {
    T take() throws InterruptedException;
  }

  private static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String where, RuntimeException cause) {
      super(where, cause);
    }
  }
}
