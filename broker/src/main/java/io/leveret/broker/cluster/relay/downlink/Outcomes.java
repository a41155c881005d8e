package io.leveret.broker.cluster.relay.downlink;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.cluster.relay.Reply;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.PublishListener;
import java.util.IdentityHashMap;

/**
 * Tells a node which of a request's messages came back or were refused. The engine knows both
 * inside the flush; all the others are accepted once the request is done.
 */
final class Outcomes implements PublishListener {
  private final Request request;

  /** Each mandatory message's place, by its body, which the engine leaves as it is. */
  private final IdentityHashMap<byte[], Integer> places = new IdentityHashMap<>(2);

  /** What to add to a publish's number to get its place, since the last flush. */
  private long shift;

  private volatile boolean closed;

  Outcomes(Request request) {
    this.request = request;
  }

  void add(RelayFields.Publish publish, int place, long number) {
    shift = place - number;
    if (publish.isMandatory()) {
      places.put(publish.message().body(), place);
    }
  }

  @Override
  public void returned(Message message) {
    request.note(request.reply(Reply.RETURNED).putInt(requireNonNull(places.get(message.body()))));
  }

  @Override
  public void settled(long first, long last, boolean accepted) {
    if (!accepted && !closed && request.link().isOnItsLoop()) {
      nack((int) (first + shift), (int) (last + shift));
    }
  }

  void nack(int firstPlace, int lastPlace) {
    request.note(request.reply(Reply.NACKED).putInt(firstPlace).putInt(lastPlace));
  }

  void close() {
    closed = true;
  }
}
