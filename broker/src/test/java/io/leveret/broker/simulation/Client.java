package io.leveret.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.engine.queue.Outcome;
import io.leveret.broker.message.Address;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ExchangeSpec;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.broker.session.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;

/** Does random things to one run of the broker, and tells the model of each. */
final class Client {
  private static final int CROWD = 60;
  private static final List<Kind> KINDS = List.of(Kind.values());

  private record Open(Transaction transaction, Work work, BranchId branch) {}

  private final Node node;
  private final Model model;
  private final Receiver receiver;
  private final Random random;
  private final IntSupplier ids;
  private final List<Open> transactions = new ArrayList<>();
  private final List<CompletableFuture<?>> promised = new ArrayList<>();
  private long published;

  Client(Node node, Model model, Receiver receiver, Random random, IntSupplier ids) {
    this.node = node;
    this.model = model;
    this.receiver = receiver;
    this.random = random;
    this.ids = ids;
    declareFixtures(node);
    Map<BranchId, Transaction> prepared = node.await(node.connection.prepared());
    model
        .now()
        .branches
        .forEach((id, work) -> transactions.add(new Open(prepared.get(id), work, id)));
  }

  static void declareFixtures(Node node) {
    node.await(
        CompletableFuture.allOf(
            node.session.declareQueue(QueueSpec.durable(Kind.DEAD)),
            node.session.declareExchange(ExchangeSpec.durable(Kind.FANOUT, "fanout"))));
  }

  void act() {
    Kind queue = KINDS.get(random.nextInt(KINDS.size()));
    int dice = random.nextInt(100);
    if (!model.now().queues.containsKey(queue)) {
      declare(queue);
    } else if (dice < 24) {
      flush(queue);
    } else if (dice < 42 && queue == Kind.STREAM) {
      receiver.readStream(node);
    } else if (dice < 42) {
      receiver.receive(node, queue.name());
    } else if (dice < 47) {
      receiveDeadLetters();
    } else if (dice < 55) {
      addToTransaction(queue);
    } else if (dice < 63) {
      advanceTransaction();
    } else if (dice < 75) {
      node.journal.step(false);
    } else if (dice < 84) {
      node.timers.runNext();
    } else if (dice < 88) {
      node.settle();
    } else if (dice < 93) {
      node.timers.advance(2L * random.nextInt(40));
    } else if (dice < 95) {
      idle();
    } else if (dice < 98) {
      toggleBinding(queue);
    } else if (random.nextInt(CROWD) < model.now().backlog() && random.nextBoolean()) {
      if (dice == 98 && queue != Kind.STREAM) {
        purge(queue);
      } else {
        delete(queue);
      }
    }
  }

  /** Once the journal has stopped, for whatever reason, nobody may be left waiting. */
  void checkAllAnswered() {
    assertThat(promised).allMatch(CompletableFuture::isDone);
  }

  void closeSession() {
    Work work = new Work();
    receiver.unsettled.forEach(delivery -> work.settlements().add(delivery.settlement()));
    node.session.close();
    take(work.rolledBack());
  }

  /** Ends every transaction, and consumes everything. */
  void finish() {
    while (!transactions.isEmpty()) {
      advanceTransaction();
    }
    node.session.ack(0, true);
    node.session.flush();
    node.settle();
    node.timers.advance(2 * Letter.MAX_DELAY_MS);
    node.settle();
    model.now().queues.keySet().stream()
        .filter(queue -> queue != Kind.STREAM)
        .forEach(queue -> node.drain(queue.name()));
    node.await(node.session.declareQueue(QueueSpec.durable(RetryPolicy.PARKING_QUEUE)));
    Kind.GRAVEYARDS.forEach(node::drain);
    node.settle();
  }

  private void declare(Kind queue) {
    int incarnation = ids.getAsInt();
    expect(
        node.session.declareQueue(queue.spec(incarnation)),
        queue.isDurable(),
        model.step(state -> state.queues.put(queue, incarnation)));
  }

  private void delete(Kind queue) {
    long nowMs = node.timers.nowMs();
    expect(
        node.session.deleteQueue(queue.name(), false, false),
        queue.isDurable(),
        model.step(state -> state.delete(queue, nowMs)));
  }

  private void purge(Kind queue) {
    node.settle(); // Or the model could not know what is ready.
    long nowMs = node.timers.nowMs();
    Set<Copy.Key> held = Set.copyOf(receiver.held);
    expect(
        node.session.purgeQueue(queue.name()),
        queue.isDurable(),
        model.step(state -> state.remove(queue, held, nowMs)));
  }

  private void toggleBinding(Kind queue) {
    if (model.now().bound.contains(queue)) {
      expect(
          node.session.unbind(queue.binding()),
          queue.isDurable(),
          model.step(state -> state.bound.remove(queue)));
    } else {
      expect(
          node.session.bind(queue.binding()),
          queue.isDurable(),
          model.step(state -> state.bound.add(queue)));
    }
  }

  private void idle() {
    node.idle();
    if (!node.journal.isStopped()) {
      model.allSynced();
    }
  }

  private void receiveDeadLetters() {
    try {
      receiver.receive(node, Kind.GRAVEYARDS.get(random.nextInt(4) / 3));
    } catch (BrokerException e) {
      assertThat(e).hasMessageContaining("no queue '" + RetryPolicy.PARKING_QUEUE);
    }
  }

  private void flush(Kind queue) {
    Work work = new Work();
    List<Boolean> durable = gather(queue, work);
    Runnable synced = take(work);
    List<CompletableFuture<Void>> confirms = new ArrayList<>();
    boolean confirmed = random.nextInt(4) > 0;
    for (boolean stored : confirmed ? durable : List.<Boolean>of()) {
      confirms.add(new CompletableFuture<>());
      expect(confirms.get(confirms.size() - 1), stored, synced);
    }
    long firstNumber = published + 1;
    published += durable.size();
    node.session.flush(
        !confirmed
            ? PublishListener.NONE
            : new PublishListener() {
              @Override
              public void settled(long first, long last, boolean accepted) {
                for (CompletableFuture<Void> confirm :
                    confirms.subList((int) (first - firstNumber), (int) (last - firstNumber) + 1)) {
                  if (accepted) {
                    confirm.complete(null);
                  } else {
                    confirm.cancel(false);
                  }
                }
              }
            });
    release(work);
  }

  /** Publishes and settles a few messages, and tells of each publish whether it is stored. */
  private List<Boolean> gather(Kind queue, Work work) {
    List<Boolean> durable = new ArrayList<>();
    State state = model.now();
    for (int count = random.nextInt(state.backlog() > CROWD ? 2 : 5); count > 0; count--) {
      Letter letter = Letter.random(ids.getAsInt(), node.timers.nowMs(), random);
      boolean fansOut = random.nextInt(3) == 0;
      node.session.publish(
          letter.to(fansOut ? Address.of(Kind.FANOUT, "") : Address.of("", queue.name())),
          false,
          letter.notBeforeMs());
      List<Work.Publish> publishes =
          (fansOut ? state.bound : Set.of(queue))
              .stream()
                  .map(target -> new Work.Publish(letter, target, state.queues.get(target)))
                  .toList();
      work.publishes().addAll(publishes);
      durable.add(publishes.stream().anyMatch(Work.Publish::isDurable));
    }
    for (int count = random.nextInt(receiver.unsettled.size() + 1); count > 0; count--) {
      Receiver.Unsettled delivery =
          receiver.unsettled.remove(random.nextInt(receiver.unsettled.size()));
      int dice = random.nextInt(10);
      Outcome outcome =
          dice < 3
              ? Outcome.REQUEUE
              : dice == 3 && !delivery.settlement().deadLetter() ? Outcome.REJECT : Outcome.ACK;
      if (outcome == Outcome.ACK) {
        node.session.ack(delivery.tag(), false);
      } else {
        node.session.nack(delivery.tag(), false, outcome == Outcome.REQUEUE);
      }
      work.settlements().add(delivery.settlement().as(outcome));
    }
    return durable;
  }

  private void addToTransaction(Kind queue) {
    Open open = transactions.stream().filter(any -> any.branch == null).findFirst().orElse(null);
    if (open == null || random.nextInt(4) == 0) {
      open = new Open(node.connection.begin(), new Work(), null);
      transactions.add(open);
    }
    node.session.enlist(open.transaction);
    gather(queue, open.work);
    node.session.enlist(null);
  }

  private void advanceTransaction() {
    if (transactions.isEmpty()) {
      return;
    }
    Open open = transactions.remove(random.nextInt(transactions.size()));
    if (open.branch == null && random.nextBoolean()) {
      prepare(open);
      return;
    }
    boolean commits = random.nextInt(4) > 0;
    Work work = commits ? open.work : open.work.rolledBack();
    long nowMs = node.timers.nowMs();
    Runnable synced =
        model.step(
            state -> {
              state.branches.remove(open.branch);
              state.apply(work, nowMs);
            });
    receiver.committing.add(work);
    expect(
        (commits ? open.transaction.commit() : open.transaction.rollback())
            .whenComplete(
                (done, failure) -> {
                  receiver.committing.remove(work);
                  release(work);
                }),
        open.work.isDurable() && (commits || open.branch != null),
        synced);
  }

  private void prepare(Open open) {
    BranchId id = new BranchId(ids.getAsInt(), "ab", "cd");
    transactions.add(new Open(open.transaction, open.work, id));
    boolean stored = open.work.isDurable();
    expect(
        open.transaction.prepare(id),
        stored,
        model.step(
            state -> {
              if (stored) {
                state.branches.put(id, open.work);
              }
            }));
  }

  private Runnable take(Work work) {
    long nowMs = node.timers.nowMs();
    return model.step(state -> state.apply(work, nowMs));
  }

  private void release(Work work) {
    work.settlements().forEach(settlement -> receiver.held.remove(settlement.key()));
  }

  private void expect(CompletableFuture<?> answer, boolean meansSynced, Runnable synced) {
    promised.add(meansSynced ? answer.thenRun(synced) : answer);
  }
}
