package io.leveret.broker.cluster.relay.downlink;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.cluster.relay.RelayFields;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.Session;

/** Declarations and deletions. */
final class TopologyRequests {
  private TopologyRequests() {}

  static void serve(Request request, Session session) {
    Decoder in = request.in();
    switch (request.ask()) {
      case DECLARE_EXCHANGE -> Request.check(session.declareExchange(RelayFields.getExchange(in)));
      case INSPECT_EXCHANGE -> Request.check(session.inspectExchange(in.getLongString()));
      case DELETE_EXCHANGE ->
          Request.check(session.deleteExchange(in.getLongString(), in.getBoolean()));
      case DECLARE_QUEUE ->
          request.answer(session.declareQueue(RelayFields.getQueue(in)), JmsFields::putQueue);
      case INSPECT_QUEUE ->
          request.answer(session.inspectQueue(in.getLongString()), JmsFields::putQueue);
      case DELETE_QUEUE ->
          request.answer(
              session.deleteQueue(in.getLongString(), in.getBoolean(), in.getBoolean()),
              Encoder::putLong);
      case PURGE_QUEUE -> request.answer(session.purgeQueue(in.getLongString()), Encoder::putLong);
      case BIND -> Request.check(session.bind(RelayFields.getBinding(in)));
      case UNBIND -> Request.check(session.unbind(RelayFields.getBinding(in)));
      default -> throw new IllegalArgumentException(request.ask() + " is not for a session");
    }
  }
}
