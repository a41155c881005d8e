package io.leveret.broker.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The addresses here are only labels: nothing connects to them. */
class LoginsTest {
  private static final InetAddress HERE = InetAddress.getLoopbackAddress();
  private static final PasswordHash STORED = PasswordHash.of("right");

  private final AtomicLong nowNs = new AtomicLong();
  private final Users users = new Users();
  private final Logins logins = new Logins(users, nowNs::get);
  private InetAddress elsewhere;

  @BeforeEach
  void addUsers() throws Exception {
    elsewhere = InetAddress.getByAddress(new byte[] {(byte) 192, 0, 2, 1});
    users.replace(
        Map.of(
            "shop", account("shop", PasswordHash.imported(STORED.algorithm(), STORED.encoded())),
            "guest", account("guest", PasswordHash.ofPublic("guest"))));
  }

  @AfterEach
  void close() {
    logins.close();
  }

  @Test
  void guestLogsInFromThisMachineOnly() {
    assertThat(logins.byPassword("guest", "guest", HERE).join().user().name()).isEqualTo("guest");
    assertThatThrownBy(logins.byPassword("guest", "guest", elsewhere)::join)
        .hasMessageContaining("ACCESS_REFUSED");
    assertThat(logins.byCertificate("guest", elsewhere)).isCompletedExceptionally();
  }

  @Test
  void aFloodOfWrongPasswordsHoldsUpNeitherAFirstLoginNorARememberedOne() {
    List<CompletableFuture<Account>> flood =
        IntStream.range(0, 1_000)
            .mapToObj(i -> logins.byPassword("user" + i, "guess", elsewhere))
            .toList();

    assertThat(logins.byPassword("shop", "right", HERE).join().user().name()).isEqualTo("shop");
    assertThat(logins.byPassword("shop", "right", HERE)).isCompleted();
    assertThat(flood.get(100)).isNotDone();

    logins.close();
    assertThat(flood).allMatch(CompletableFuture::isCompletedExceptionally);
  }

  @Test
  void keysTakeTurnsAtEveryLevelAndThoseWhoLeaveAreSkipped() {
    Turns<String> turns = new Turns<>();
    List.of("ax1", "ax2", "ax3", "ay1", "bx1", "cx1")
        .forEach(item -> turns.add(item.chars().boxed().toList(), item));
    turns.remove("cx1".chars().boxed().toList());

    List<String> order = new ArrayList<>();
    for (String next; (next = turns.poll(key -> true)) != null; ) {
      order.add(next);
    }
    assertThat(order).containsExactly("ax1", "bx1", "ay1", "ax2", "ax3");
  }

  @Test
  void aGuesserWhoWaitsForNoRefusalSoonGetsNoPromptAnswerAndSlowsNobodyElsewhere() {
    logins.byPassword("shop", "right", HERE).join();
    logins.byPassword("shop", "right", elsewhere).join();
    for (int i = 0; i < 100; i++) {
      logins.byPassword("shop", "the old one", HERE).cancel(false);
      logins.byPassword("shop", "guess " + i, elsewhere).cancel(false);
    }
    logins.close(); // Now only what skips the line can pass.

    assertThat(logins.byPassword("shop", "right", elsewhere)).isCompletedExceptionally();
    assertThat(logins.byPassword("shop", "right", HERE)).isCompleted();
    nowNs.addAndGet(Guesses.MEMORY_NS);
    assertThat(logins.byPassword("shop", "right", elsewhere)).isCompleted();
  }

  @Test
  void aStrangerNeverSkipsTheLine() {
    logins.byPassword("shop", "right", HERE).join();
    logins.close();

    assertThat(logins.byPassword("shop", "right", elsewhere)).isCompletedExceptionally();
  }

  @Test
  void aNetworkThatKeepsGuessingIsPassedOverForASecondEachTime() {
    Guesses guesses = new Guesses(nowNs::get);
    Turns<String> turns = new Turns<>();
    List.of("guesser", "user").forEach(network -> turns.add(List.of(network), network));
    for (int i = 0; i < Guesses.FREE; i++) {
      guesses.refused("guesser", i);
      guesses.refused("user", "the old one");
    }

    assertThat(turns.poll(guesses::isDue)).isEqualTo("user");
    assertThat(turns.poll(guesses::isDue)).isNull();
    nowNs.addAndGet(Guesses.PAUSE_NS);
    assertThat(turns.poll(guesses::isDue)).isEqualTo("guesser");
  }

  private static Account account(String name, PasswordHash password) {
    return new Account(new User(name, password, List.of()), Map.of(), Map.of());
  }
}
