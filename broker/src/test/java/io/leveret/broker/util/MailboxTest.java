package io.leveret.broker.util;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SelectStrategy;
import io.netty.channel.nio.NioIoHandler;
import java.nio.channels.spi.SelectorProvider;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class MailboxTest {
  private static final int TURNS = 1_000;

  private final CountDownLatch turnsLeft = new CountDownLatch(TURNS);
  private final Set<Integer> looksWithATurn = new HashSet<>();
  private int looks;
  private Mailbox mailbox;

  @Test
  void aLoopLooksAtItsSocketsBetweenTheTurnsOfABusyMailbox() throws InterruptedException {
    SelectStrategy counting =
        (poll, hasTasks) -> {
          looks++;
          return hasTasks ? poll.get() : SelectStrategy.SELECT;
        };
    EventLoopGroup loops =
        new MultiThreadIoEventLoopGroup(
            1, NioIoHandler.newFactory(SelectorProvider.provider(), () -> counting));
    try {
      mailbox = new Mailbox(loops.next(), () -> mailbox.runTasks());
      mailbox.execute(this::keepBusy);

      assertThat(turnsLeft.await(1, TimeUnit.MINUTES)).isTrue();
      assertThat(looksWithATurn.size()).isEqualTo(TURNS);
    } finally {
      loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).await();
    }
  }

  private void keepBusy() {
    looksWithATurn.add(looks);
    turnsLeft.countDown();
    if (turnsLeft.getCount() > 0) {
      mailbox.execute(this::keepBusy);
    }
  }
}
