package io.leveret.bench.faults.history;

import static io.leveret.bench.faults.history.History.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.bench.faults.history.Checker.Breach;
import io.leveret.bench.faults.history.History.Harm;
import io.leveret.bench.faults.history.History.Link;
import io.leveret.bench.faults.history.History.Outcome;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CheckerTest {
  private static final Link SENDER = new Link("sender", 1, 1);
  private static final Link READER = new Link("reader", 2, 2);
  private static final Link OTHER_READER = new Link("reader", 3, 3);
  private static final Link AUDIT = new Link(Checker.AUDITOR, 1, 4);

  private final History history = new History(new AtomicLong()::incrementAndGet);

  @Test
  void onlyAConfirmedMessageMustArrive() {
    send(Outcome.UNKNOWN, "a");
    expect();
    send(Outcome.CONFIRMED, "a");
    expect(Breach.LOST);
  }

  @Test
  void aMessageThatNobodySentIsInvented() {
    receive(READER, "a", 7);
    expect(Breach.INVENTED);
  }

  @Test
  void aMessageInAnotherQueueIsInvented() {
    receive(READER, "b", send(Outcome.UNKNOWN, "a"));
    expect(Breach.INVENTED);
  }

  @Test
  void aMessageThatWasRolledBackIsInvented() {
    receive(READER, "a", send(Outcome.ROLLED_BACK, "a"));
    expect(Breach.INVENTED);
  }

  @Test
  void aRepeatMustBeMarked() {
    int id = send(Outcome.CONFIRMED, "a");
    receive(READER, "a", id);
    history.receive(OTHER_READER, "a", id, true, NONE);
    expect();
    receive(AUDIT, "a", id);
    expect(Breach.UNMARKED_REPEAT);
  }

  @Test
  void aMarkDoesNotExcuseASecondCopyInTheAudit() {
    int id = send(Outcome.CONFIRMED, "a");
    history.receive(AUDIT, "a", id, true, NONE);
    history.receive(AUDIT, "a", id, true, NONE);
    expect(Breach.DUPLICATE);
  }

  @Test
  void aMarkDoesNotExcuseDisorderInTheAudit() {
    int first = send(Outcome.CONFIRMED, "a");
    history.receive(AUDIT, "a", send(Outcome.CONFIRMED, "a"), true, NONE);
    history.receive(AUDIT, "a", first, true, NONE);
    expect(Breach.OUT_OF_ORDER);
  }

  @Test
  void aQueuesOnlyConsumerGetsFirstDeliveriesInOrder() {
    int first = send(Outcome.CONFIRMED, "a");
    receive(READER, "a", send(Outcome.CONFIRMED, "a"));
    receive(READER, "a", first);
    expect(Breach.OUT_OF_ORDER);
    receive(OTHER_READER, "a", send(Outcome.CONFIRMED, "a"));
    expect();
  }

  @Test
  void anUnansweredTransactionMustBeWholeOrAbsent() {
    receive(AUDIT, "a", send(Outcome.UNKNOWN, "a", "b"));
    expect(Breach.TORN_TRANSACTION);
  }

  @Test
  void aMovedMessageMustHaveLeftItsQueue() {
    int input = send(Outcome.CONFIRMED, "in");
    receive(READER, "in", input);
    receive(AUDIT, "out", history.send(READER, List.of("out"), input));
    expect();
    history.receive(AUDIT, "in", input, true, NONE);
    expect(Breach.TORN_TRANSACTION);
  }

  @Test
  void anAckMustNotTakeEffectWithoutItsPublish() {
    int input = send(Outcome.CONFIRMED, "in");
    receive(READER, "in", input);
    history.send(READER, List.of("out"), input);
    expect(Breach.TORN_TRANSACTION);
  }

  @Test
  void aStreamHasNoGap() {
    history.receive(READER, "s", send(Outcome.CONFIRMED, "s"), false, 4);
    history.receive(READER, "s", send(Outcome.CONFIRMED, "s"), false, 5);
    expect();
    history.receive(READER, "s", send(Outcome.CONFIRMED, "s"), false, 7);
    expect(Breach.WRONG_OFFSET);
  }

  @Test
  void anOffsetKeepsItsMessage() {
    history.receive(READER, "s", send(Outcome.CONFIRMED, "s"), false, 0);
    history.receive(AUDIT, "s", send(Outcome.CONFIRMED, "s"), false, 0);
    expect(Breach.WRONG_OFFSET);
  }

  @Test
  void aMessageHasOneOffset() {
    int id = send(Outcome.CONFIRMED, "s");
    history.receive(READER, "s", id, false, 0);
    history.receive(READER, "s", id, false, 1);
    expect(Breach.DUPLICATE);
  }

  @Test
  void aMinorityMayConfirmOnlyWhatCameBeforeIt() {
    int earlier = history.send(SENDER, List.of(), NONE);
    long fromMs = history.nowMs();
    history.answer(earlier, Outcome.CONFIRMED);
    history.harm(Harm.IN_MINORITY, SENDER.node(), fromMs);
    expect();
    send(Outcome.CONFIRMED);
    history.harm(Harm.IN_MINORITY, SENDER.node(), fromMs);
    expect(Breach.MINORITY_CONFIRMED);
  }

  @Test
  void onlyAHarmedNodeMayLoseItsClients() {
    long fromMs = history.nowMs();
    history.lose(SENDER, "reset");
    history.harm(Harm.DISTURBED, SENDER.node(), fromMs);
    expect();
    history.lose(READER, "reset");
    history.harm(Harm.DISTURBED, SENDER.node(), fromMs);
    expect(Breach.CLIENT_DROPPED);
  }

  private int send(Outcome outcome, String... queues) {
    int id = history.send(SENDER, List.of(queues), NONE);
    history.answer(id, outcome);
    return id;
  }

  private void receive(Link link, String queue, int id) {
    history.receive(link, queue, id, false, NONE);
  }

  private void expect(Breach... breaches) {
    assertThat(Checker.check(history, Set.of())).containsOnlyKeys(breaches);
  }
}
