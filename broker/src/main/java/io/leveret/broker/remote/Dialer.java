package io.leveret.broker.remote;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;

import io.leveret.broker.amqp.wire.JmsFields;
import io.leveret.broker.amqp.wire.Method;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.BrokerException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.StringJoiner;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Opens sockets, and takes them through TLS and AMQP's handshake. */
final class Dialer {
  private static final int MAX_FRAME_BYTES = 128 << 10;

  private final RemoteConnector connector;
  private final String vhost;
  private final String user;
  private final String password;

  Dialer(RemoteConnector connector, String vhost, String user, String password) {
    this.connector = connector;
    this.vhost = vhost;
    this.user = user;
    this.password = password;
  }

  /** Tries each address once. A refused login ends the search; other failures are all named. */
  Wire dial() {
    StringJoiner failures = new StringJoiner("; ");
    for (BrokerUri address : connector.addresses) {
      Socket socket = connector.newSocket();
      try {
        return open(socket, address);
      } catch (IOException | GeneralSecurityException | RuntimeException e) {
        Wire.closeQuietly(socket);
        if (e instanceof BrokerException refusal && isFinal(refusal)) {
          throw refusal;
        }
        failures.add(address + ": " + Wire.describe(e));
      }
    }
    throw CONNECTION_FORCED.because("cannot connect to " + failures);
  }

  /** Tells whether the broker refused the user or the vhost, so that trying again is no use. */
  static boolean isFinal(BrokerException refusal) {
    return refusal.code() == ACCESS_REFUSED || refusal.code() == NOT_ALLOWED;
  }

  private Wire open(Socket socket, BrokerUri address) throws IOException, GeneralSecurityException {
    int timeoutMs = (int) connector.option("connection_timeout", 10_000);
    socket.setTcpNoDelay(true);
    socket.connect(new InetSocketAddress(address.host(), address.port()), timeoutMs);
    socket.setSoTimeout(timeoutMs);
    Socket stream = address.tls() ? secure(socket, address) : socket;
    FrameInput in = new FrameInput(stream.getInputStream());
    FrameOutput out = new FrameOutput(stream.getOutputStream(), socket);
    out.protocolHeader();

    Decoder start = exchange(out, in, Method.CONNECTION_START);
    start.getShort();
    boolean extended =
        connector.option("extensions", true)
            && start.getTable().get("capabilities") instanceof FieldTable capabilities
            && Boolean.TRUE.equals(capabilities.get(JmsFields.CAPABILITY));
    out.method(0, Method.CONNECTION_START_OK, login(extended));

    Decoder tune = exchange(out, in, Method.CONNECTION_TUNE);
    int maxChannels = atMost(tune.getShort(), 65_535);
    int maxFrameBytes = atMost(tune.getInt(), MAX_FRAME_BYTES);
    int heartbeatSeconds = (int) connector.option("heartbeat", 15);
    out.limitFrames(maxFrameBytes);
    out.method(
        0,
        Method.CONNECTION_TUNE_OK,
        new Encoder().putShort(maxChannels).putInt(maxFrameBytes).putShort(heartbeatSeconds));
    out.method(0, Method.CONNECTION_OPEN, new Encoder().putShortString(vhost).putShort(0));

    exchange(out, in, Method.CONNECTION_OPEN_OK);
    socket.setSoTimeout(2_000 * heartbeatSeconds);
    return new Wire(address, socket, in, out, extended, maxChannels, heartbeatSeconds);
  }

  private Socket secure(Socket socket, BrokerUri address)
      throws IOException, GeneralSecurityException {
    SSLContext context = connector.tls != null ? connector.tls : SSLContext.getDefault();
    SSLSocket secure =
        (SSLSocket)
            context.getSocketFactory().createSocket(socket, address.host(), address.port(), true);
    SSLParameters parameters = secure.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    secure.setSSLParameters(parameters);
    secure.startHandshake();
    return secure;
  }

  private Encoder login(boolean extended) {
    FieldTable capabilities =
        FieldTable.of(
            Map.of(
                "authentication_failure_close", true,
                "connection.blocked", true,
                "consumer_cancel_notify", true));
    FieldTable properties =
        FieldTable.EMPTY
            .with("product", "Leveret JMS")
            .with("connection_name", connector.option("connection_name", "Leveret JMS"))
            .with("capabilities", capabilities.with(JmsFields.CAPABILITY, extended));
    boolean external = connector.option("auth_mechanism", "plain").equals("external");
    return new Encoder()
        .putTable(properties)
        .putShortString(external ? "EXTERNAL" : "PLAIN")
        .putLongString(external ? "" : "\0" + user + "\0" + password)
        .putShortString("en_US");
  }

  private static Decoder exchange(FrameOutput out, FrameInput in, Method expected)
      throws IOException {
    out.flush();
    FrameInput.Command answer = in.next();
    if (answer.method() == Method.CONNECTION_CLOSE) {
      out.method(0, Method.CONNECTION_CLOSE_OK, new Encoder());
      out.flush();
      throw Wire.refusal(answer.arguments().getShort(), answer.arguments().getShortString());
    } else if (answer.method() != expected) {
      throw new IOException("it sent " + answer.method() + " in place of " + expected);
    }
    return answer.arguments();
  }

  private static int atMost(int offered, int limit) {
    return offered <= 0 ? limit : Math.min(offered, limit);
  }
}
