package io.leveret.adapter.bridge;

import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Session;
import io.leveret.broker.transfer.BridgeView;
import io.leveret.broker.transfer.Worker;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** Carries messages one way, in batches, each of which is a transaction on both sides. */
final class Bridge implements BridgeView, Worker.Job {
  private static final RetryPolicy BACK_OFF = new RetryPolicy(0, 500, 2, 30_000);
  private static final long IDLE_MS = 500;
  private static final Duration MAX_BATCH_TIME = Duration.ofSeconds(1);

  /** The server may bind the other provider's names after it has started this adapter. */
  private static final Duration BOOT_TIME = Duration.ofSeconds(30);

  private final BridgeSpec spec;
  private final List<BridgeSpec> waysBack;
  private final NearSide near;
  private final Path idFile;
  private final Worker worker;
  private final long startedNs = System.nanoTime();
  private final AtomicReference<@Nullable Branch> unanswered = new AtomicReference<>();
  private volatile @Nullable Boolean onceOnly;
  private volatile boolean committing;

  /** How many messages go singly, so that only the one that cannot cross is tried again. */
  private int singles;

  Bridge(BridgeSpec spec, List<BridgeSpec> all, NearSide near, Path folder) {
    this.spec = spec;
    this.waysBack = all.stream().filter(spec::isOppositeOf).toList();
    this.near = near;
    this.idFile = folder.resolve(spec.name());
    this.worker = new Worker("leveret-bridge", "The bridge '" + spec.name() + "'", BACK_OFF, this);
  }

  @Override
  @SuppressWarnings("try") // See Committer.
  public void run() throws Exception {
    if (!spec.inbound()) {
      // Its queue must be there to collect messages while the other side is away.
      try (End ours = near.open(spec, false)) {
        ours.consumer();
      }
    }
    try (BatchIds ids = new BatchIds(idFile);
        Provider provider = new Provider(spec)) {
      awaitNames(provider);
      try (End ours = near.open(spec, spec.xa() && provider.isPooled());
          Committer committer = committer(ours, provider, ids)) {
        while (!worker.isStopping()) {
          End theirs = committer.begin();
          Copier copier = new Copier(spec.inbound(), provider, waysBack);
          int carried = spec.inbound() ? carry(theirs, ours, copier) : carry(ours, theirs, copier);
          commit(committer, carried == 0);
          singles = carried == 0 ? 0 : Math.max(0, singles - 1);
          worker.progress(carried);
        }
      }
    } catch (XAException e) {
      throw new IllegalStateException("An XA call failed with the code " + e.errorCode, e);
    }
  }

  private void commit(Committer committer, boolean empty) throws Exception {
    committing = !empty;
    try {
      committer.commit(empty);
    } finally {
      committing = false;
    }
  }

  /** A commit that is cut off leaves branches in doubt until the next start. */
  @Override
  public boolean isCommitting() {
    return committing;
  }

  private Committer committer(End ours, Provider provider, BatchIds ids) throws Exception {
    String ownVhost = provider.vhostIn(near.broker());
    if (ownVhost != null) {
      Loops.refuse(spec, provider.destination(spec.theirs(), ours.session), ownVhost);
    }
    boolean xa = spec.xa() && (provider.isPooled() || provider.hasXa());
    onceOnly = xa;
    if (!xa) {
      return new OneAfterAnother(ours, provider.open(true), ids, spec.inbound());
    }
    return provider.isPooled()
        ? new ServerTransactions(ours, provider)
        : new TwoPhases(ours, provider.openXa(), ids, spec.inbound(), unanswered);
  }

  private void awaitNames(Provider provider) throws NamingException, InterruptedException {
    while (true) {
      try {
        provider.check();
        return;
      } catch (NameNotFoundException e) {
        boolean booting =
            spec.jndi().isEmpty() && System.nanoTime() - startedNs < BOOT_TIME.toNanos();
        if (!booting || !worker.rest(IDLE_MS)) {
          throw e;
        }
      }
    }
  }

  private int carry(End source, End target, Copier copier) throws JMSException {
    MessageConsumer consumer = source.consumer();
    target.producer();
    Message message = consumer.receive(IDLE_MS);
    long deadlineNs = System.nanoTime() + MAX_BATCH_TIME.toNanos();
    int count = 0;
    for (long bytes = 0; message != null; ) {
      count++;
      try {
        bytes += copier.forward(message, source, target);
      } catch (MessageFormatException e) {
        singles = count;
        throw e;
      }
      boolean full =
          singles > 0
              || count == spec.batch()
              || bytes >= Session.FULL_BATCH_BYTES
              || System.nanoTime() - deadlineNs > 0;
      message = full ? null : consumer.receiveNoWait();
    }
    return count;
  }

  @Override
  public String name() {
    return spec.name();
  }

  @Override
  public String vhost() {
    return spec.vhost();
  }

  @Override
  public String source() {
    return spec.inbound() ? spec.theirs() : spec.ours().getName();
  }

  @Override
  public String target() {
    return spec.inbound() ? spec.ours().getName() : spec.theirs();
  }

  @Override
  public @Nullable Boolean isOnceOnly() {
    return onceOnly;
  }

  @Override
  public Worker worker() {
    return worker;
  }
}
