package io.leveret.broker.amqp;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.COMMAND_INVALID;
import static io.leveret.broker.session.ReplyCode.SYNTAX_ERROR;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.BrokerException;
import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** The ways in which a client can say who it is. */
final class Sasl {
  /** The name in the client's verified certificate, on a socket that has one. */
  static final AttributeKey<String> CERTIFIED_USER = AttributeKey.valueOf(Sasl.class, "user");

  private Sasl() {}

  static String mechanisms(Channel socket) {
    return "PLAIN AMQPLAIN ANONYMOUS" + (socket.hasAttr(CERTIFIED_USER) ? " EXTERNAL" : "");
  }

  /** Reads the response of {@code connection.start-ok}, and has it checked. */
  static CompletableFuture<Gate.Pass> logIn(
      String mechanism, Decoder in, Gate gate, Channel socket) {
    InetAddress peer = ((InetSocketAddress) socket.remoteAddress()).getAddress();
    switch (mechanism) {
      case "PLAIN" -> {
        String[] parts = in.getLongString().split("\0", -1);
        if (parts.length != 3) {
          throw SYNTAX_ERROR.because(
              "the PLAIN response is not an identity, a user and a password");
        }
        return gate.logIn(parts[1], parts[2], peer);
      }
      case "AMQPLAIN" -> {
        FieldTable response = in.getTable();
        if (response.get("LOGIN") instanceof String user
            && response.get("PASSWORD") instanceof String password) {
          return gate.logIn(user, password, peer);
        }
        throw SYNTAX_ERROR.because("the AMQPLAIN response lacks LOGIN or PASSWORD");
      }
      case "ANONYMOUS" -> {
        return gate.logIn("guest", "guest", peer);
      }
      case "EXTERNAL" -> {
        if (!socket.hasAttr(CERTIFIED_USER)) {
          throw COMMAND_INVALID.because("invalid authentication mechanism 'EXTERNAL'");
        }
        return gate.logInCertified(socket.attr(CERTIFIED_USER).get(), peer);
      }
      default ->
          throw COMMAND_INVALID.because("unknown authentication mechanism '" + mechanism + "'");
    }
  }

  /** Puts a failed login in the words that clients know. */
  static BrokerException explain(String mechanism, BrokerException failure) {
    return failure.code() != ACCESS_REFUSED
        ? failure
        : ACCESS_REFUSED.because(
            "Login was refused using authentication mechanism %s. For details see the broker logfile."
                .formatted(mechanism));
  }
}
