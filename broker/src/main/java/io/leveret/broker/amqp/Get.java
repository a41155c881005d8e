package io.leveret.broker.amqp;

import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.Subscription;
import io.leveret.broker.session.SubscriptionListener;
import io.leveret.broker.session.SubscriptionSpec;
import java.util.concurrent.CompletableFuture;

/** One {@code basic.get}, which has to wait if the next message is on disk. */
final class Get implements SubscriptionListener {
  private final AmqpChannel channel;
  private final Subscription subscription;
  private final CompletableFuture<Void> answered = new CompletableFuture<>();

  @SuppressWarnings("NullAway") // The listener only posts to the mailbox, which runs later.
  Get(AmqpChannel channel, SubscriptionSpec spec) {
    this.channel = channel;
    this.subscription = channel.session.subscribe(spec, this);
  }

  /** Answers if it can, and returns a future that completes when it has. */
  @SuppressWarnings("FutureReturnValueIgnored") // It only passes a refusal on.
  CompletableFuture<Void> attempt() {
    if (subscription.started().isCompletedExceptionally()) {
      subscription
          .started()
          .exceptionally(
              refusal -> {
                answered.completeExceptionally(refusal);
                return null;
              });
    }
    if (answered.isDone() || channel.hasEnded()) {
      answered.complete(null);
      return answered;
    }
    Delivery delivery = subscription.poll();
    if (delivery != null) {
      Encoder ok = new Encoder().putLong(delivery.tag()).putBoolean(delivery.redelivered());
      Message message = delivery.message();
      channel.send(
          Method.BASIC_GET_OK,
          TopologyMethods.count(ok.putRaw(message.address().encoded()), subscription.backlog()));
      channel.connection.out.content(channel.number, message);
    } else if (subscription.isDrained()) {
      channel.send(Method.BASIC_GET_EMPTY, new Encoder().putShortString(""));
    } else {
      return answered;
    }
    subscription.cancel();
    answered.complete(null);
    return answered;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The channel has it from the first attempt.
  public void ready() {
    channel.connection.mailbox.execute(this::attempt);
  }

  @Override
  public void cancelled() {
    ready();
  }
}
