package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.NO_ROUTE;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.amqp.wire.FrameWriter;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.PublishListener;
import io.leveret.broker.session.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A channel's publishes, and the two ways of making them safe: confirms and transactions. */
final class PublishMethods implements PublishListener {
  private final AmqpChannel channel;
  private final Connection broker;
  private final List<Message> returnsAtCommit = new ArrayList<>();

  /** Runs that were confirmed while an earlier publish was not: the last number by the first. */
  private final Map<Long, Long> confirmedAhead = new HashMap<>();

  private @Nullable Transaction transaction;
  private boolean confirming;
  private boolean anyMandatory;
  private long published;
  private long publishedBeforeConfirms;
  private long confirmedThrough;

  PublishMethods(AmqpChannel channel, Connection broker) {
    this.channel = channel;
    this.broker = broker;
  }

  void publish(Message message, boolean mandatory) {
    channel.session.publish(message, mandatory);
    anyMandatory |= mandatory;
    published++;
  }

  void flush() {
    channel.session.flush(confirming || anyMandatory ? this : PublishListener.NONE);
    anyMandatory = false;
  }

  @Override
  public void returned(Message message) {
    if (!channel.connection.isOnItsThread()) {
      channel.connection.mailbox.execute(
          () -> {
            if (!channel.hasEnded()) {
              sendReturn(message);
            }
          });
    } else if (transaction != null) {
      returnsAtCommit.add(message);
      broker.charge(message.size());
    } else {
      sendReturn(message);
    }
  }

  @Override
  public void settled(long first, long last, boolean accepted) {
    channel.connection.mailbox.execute(
        () -> {
          if (confirming && first > publishedBeforeConfirms && !channel.hasEnded()) {
            confirm(first - publishedBeforeConfirms, last - publishedBeforeConfirms, accepted);
          }
        });
  }

  /** One frame covers a run only if nothing before it is open, so each tag gets one outcome. */
  private void confirm(long first, long last, boolean accepted) {
    FrameWriter out = channel.connection.out;
    if (first != confirmedThrough + 1) {
      LongStream.rangeClosed(first, last)
          .forEach(tag -> out.confirm(channel.number, tag, false, accepted));
      confirmedAhead.put(first, last);
      return;
    }
    out.confirm(channel.number, last, last > first, accepted);
    for (Long through = last; through != null; through = confirmedAhead.remove(through + 1)) {
      confirmedThrough = through;
    }
  }

  void selectConfirms(Decoder in) {
    if (transaction != null) {
      throw PRECONDITION_FAILED.because("cannot switch from tx to confirm mode");
    }
    publishedBeforeConfirms = confirming ? publishedBeforeConfirms : published;
    confirming = true;
    channel.session.describe(channel.number, true);
    if (!TopologyMethods.bit(in.getByte(), 0)) {
      channel.acknowledge(Method.CONFIRM_SELECT, Method.CONFIRM_SELECT_OK);
    }
  }

  void selectTransactions() {
    if (confirming) {
      throw PRECONDITION_FAILED.because("cannot switch from confirm to tx mode");
    } else if (transaction == null) {
      begin();
    }
    channel.acknowledge(Method.TX_SELECT, Method.TX_SELECT_OK);
  }

  void commit() {
    Transaction ending = current();
    begin();
    takeReturns().forEach(this::sendReturn);
    channel.reply(
        Method.TX_COMMIT, false, ending.commit(), committed -> channel.send(Method.TX_COMMIT_OK));
  }

  void rollback() {
    current();
    end();
    begin();
    channel.acknowledge(Method.TX_ROLLBACK, Method.TX_ROLLBACK_OK);
  }

  /** Drops what has not been committed. */
  void end() {
    channel.session.retract();
    takeReturns();
  }

  private List<Message> takeReturns() {
    List<Message> returns = List.copyOf(returnsAtCommit);
    returnsAtCommit.clear();
    returns.forEach(message -> broker.charge(-message.size()));
    return returns;
  }

  private void begin() {
    transaction = broker.begin();
    channel.session.enlist(transaction);
  }

  private Transaction current() {
    if (transaction == null) {
      throw PRECONDITION_FAILED.because("channel is not transactional");
    }
    return transaction;
  }

  private void sendReturn(Message message) {
    channel.send(
        Method.BASIC_RETURN,
        new Encoder()
            .putShort(NO_ROUTE.number())
            .putShortString(NO_ROUTE.name())
            .putRaw(message.address().encoded()));
    channel.connection.out.content(channel.number, message);
  }
}
