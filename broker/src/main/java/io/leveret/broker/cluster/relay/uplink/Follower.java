package io.leveret.broker.cluster.relay.uplink;

import static java.lang.System.Logger.Level.DEBUG;

import io.leveret.broker.cluster.net.Line;
import io.leveret.broker.cluster.net.Network;
import io.leveret.broker.cluster.net.Purpose;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps the uplink on a line to the node that leads. Its work runs on the uplink's loop. */
public final class Follower implements Network.Outcome {
  private static final System.Logger LOG = System.getLogger(Follower.class.getName());
  private static final long TICK_MS = 200;
  private static final long MAX_SILENCE_MS = 5_000;

  /** A node whose engine is running, and the term in which it was elected. */
  public record Leader(String name, String address, int term) {}

  private final Uplink uplink;
  private final Network network;
  private @Nullable Leader wanted;
  private volatile @Nullable Line line;
  private boolean dialling;

  private volatile boolean stopped;

  @SuppressWarnings("FutureReturnValueIgnored") // The ticks end with their loop.
  public Follower(Uplink uplink, Network network) {
    this.uplink = uplink;
    this.network = network;
    uplink.loop().scheduleWithFixedDelay(uplink::tick, TICK_MS, TICK_MS, TimeUnit.MILLISECONDS);
  }

  /** Call this several times a second, and when the leader changes. Null changes no line. */
  public void follow(@Nullable Leader leader) {
    if (!uplink.loop().isShuttingDown()) {
      uplink.loop().execute(() -> review(leader));
    }
  }

  private void review(@Nullable Leader leader) {
    if (stopped) {
      return;
    }
    if (line != null
        && (line.silentMs() > MAX_SILENCE_MS || (leader != null && !leader.equals(wanted)))) {
      line.close();
    }
    wanted = leader != null ? leader : wanted;
    if (leader != null && line == null && !dialling) {
      dialling = true;
      network.dial(leader.name, leader.address, Purpose.RELAY, uplink.loop(), this);
    }
  }

  /** Ends every connection, for good. */
  public void stop(String why) {
    stopped = true;
    Line open = line;
    if (open != null) {
      open.close();
    }
    uplink.stop(why);
  }

  @Override
  public Line.Listener opened(Line opened) {
    dialling = false;
    line = opened;
    Leader dialled = wanted;
    if (stopped || dialled == null || !opened.peer().name().equals(dialled.name)) {
      opened.close();
    }
    return new Replies(
        uplink,
        opened,
        () -> {
          line = null;
          if (!Objects.equals(dialled, wanted)) {
            review(wanted);
          }
        });
  }

  @Override
  public void failed(IOException cause) {
    dialling = false;
    LOG.log(DEBUG, "The leader is out of reach", cause);
  }
}
