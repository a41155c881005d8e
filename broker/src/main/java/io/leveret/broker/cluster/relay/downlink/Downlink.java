package io.leveret.broker.cluster.relay.downlink;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.cluster.net.Identity;
import io.leveret.broker.cluster.net.Line;
import io.leveret.broker.cluster.relay.Ask;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.util.Mailbox;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One node's line to this leader: its life, and the turns in which its work is done. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends in a closed line.
final class Downlink implements Line.Listener {
  private static final System.Logger LOG = System.getLogger(Downlink.class.getName());
  private static final long PULSE_MS = 250;

  /** A node that is this quiet loses its consumers' deliveries, and its exclusive queues. */
  private static final long MAX_SILENCE_MS = 10_000;

  final Downlinks all;
  final Identity node;
  final Outbox outbox;
  final Mailbox mailbox;
  final Progress progress;
  private final Line line;
  private final Guests guests;
  private final List<Decoder> unread = new ArrayList<>();
  private final Set<HostedSubscription> ready = new LinkedHashSet<>();
  private final CompletableFuture<Void> dropped = new CompletableFuture<>();
  private CompletableFuture<?> predecessor = completedFuture(null);
  private @Nullable Future<?> pulse;
  private @Nullable String alarm;
  private boolean hasRoom = true;
  private boolean over;

  @SuppressWarnings("NullAway") // The parts only keep their reference to the link.
  Downlink(Downlinks all, Line line, Progress progress) {
    this.all = all;
    this.line = line;
    this.node = line.peer();
    this.progress = progress;
    this.outbox = new Outbox(line, all.store, this::writable);
    this.mailbox = new Mailbox(line.loop(), this::turn);
    this.guests = new Guests(this);
  }

  void startAfter(CompletableFuture<?> earlierLine) {
    predecessor = earlierLine;
    line.listen(this);
    earlierLine.thenRun(
        () ->
            mailbox.execute(
                () -> {
                  progress.welcome(node.run(), outbox.open());
                  pulse =
                      line.loop()
                          .scheduleWithFixedDelay(this::pulse, 0, PULSE_MS, TimeUnit.MILLISECONDS);
                }));
  }

  @Override
  public void frame(Decoder in) {
    unread.add(in);
  }

  @Override
  public void caughtUp() {
    if (!unread.isEmpty()) {
      turn();
    }
  }

  @Override
  public void writable() {
    if (!ready.isEmpty()) {
      turn();
    }
  }

  @Override
  public void closed() {
    drop();
  }

  boolean isOnItsLoop() {
    return line.loop().inEventLoop();
  }

  void offer(HostedSubscription subscription) {
    ready.add(subscription);
  }

  private void turn() {
    if (over) {
      unread.clear();
      mailbox.clear();
      return;
    }
    all.store.together(this::work);
    String now = all.host.engine().alarm();
    if (!Objects.equals(now, alarm)) {
      sayAlarm(now);
    }
    outbox.seal();
  }

  private void work() {
    try {
      long last = Ask.REBUILDS;
      for (Decoder in : unread) {
        progress.heardThrough(in.getLong());
        while (in.hasMore()) {
          last = Math.max(last, serve(Ask.read(in), in.getLong(), in.getLong(), in.nested()));
        }
      }
      unread.clear();
      mailbox.runTasks();
      deliver();
      if (last != Ask.REBUILDS) {
        outbox.add(Reply.DONE, last);
      }
      progress.saveTo(all.store);
    } catch (RuntimeException | Error e) {
      // Nobody knows how far it got, so the round must not be committed.
      all.store.abandon(e);
    }
  }

  /** Returns the request's number if the node waits to hear that it is done. */
  private long serve(Ask ask, long number, long target, Decoder in) {
    if (ask == Ask.PULSE) {
      hasRoom = in.getBoolean();
    } else if (ask == Ask.RESUMED) {
      progress.setGivenUp(false);
      all.settled(node.name());
    } else {
      guests.serve(new Request(this, ask, number, target, in));
    }
    if (ask.repeat == Ask.Repeat.UNLESS_DONE) {
      progress.advance(number);
    }
    return ask.repeat == Ask.Repeat.NEVER ? Ask.REBUILDS : number;
  }

  private void deliver() {
    while (!ready.isEmpty() && hasRoom && outbox.hasRoom()) {
      HostedSubscription next = ready.iterator().next();
      ready.remove(next);
      if (next.deliver()) {
        ready.add(next);
      }
    }
  }

  private void pulse() {
    if (line.silentMs() > MAX_SILENCE_MS) {
      LOG.log(WARNING, "The leader has not heard from " + node + ", and gives up its clients");
      line.close();
    } else if (!over) {
      sayAlarm(all.host.engine().alarm());
      outbox.seal();
    }
  }

  private void sayAlarm(@Nullable String now) {
    alarm = now;
    outbox.add(Reply.ALARM, 0).putLongString(now == null ? "" : now);
  }

  /** Closes the line and all that its node had open. Any thread may call it. */
  CompletableFuture<Void> drop() {
    predecessor
        .thenRunAsync(
            () -> {
              if (end() && !all.store.isStopped()) {
                all.store.together(this::giveUp);
              }
              line.close();
            },
            line.loop())
        .whenComplete((done, failure) -> dropped.complete(null));
    return dropped;
  }

  private void giveUp() {
    progress.setGivenUp(true);
    progress.saveTo(all.store);
    guests.close();
    all.settled(node.name());
  }

  /** Sends the last replies and closes the line, but nothing else. Any thread may call it. */
  CompletableFuture<?> leave() {
    return completedFuture(null)
        .thenComposeAsync(
            start -> {
              end();
              return outbox.seal();
            },
            line.loop())
        .handleAsync(
            (sent, failure) -> {
              outbox.send();
              line.close();
              return true;
            },
            line.loop());
  }

  /** Tells whether it was still taking requests. */
  private boolean end() {
    if (pulse != null) {
      pulse.cancel(false);
    }
    boolean running = !over;
    over = true;
    return running;
  }
}
