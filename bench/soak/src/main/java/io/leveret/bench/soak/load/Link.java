package io.leveret.bench.soak.load;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import javax.net.SocketFactory;

/** A connection with one channel, which can stop reading its socket, or vanish without a word. */
final class Link implements AutoCloseable {
  static final int PATIENCE_MS = 120_000;

  final Connection connection;
  final Channel channel;
  private final DeafSocket socket = new DeafSocket();

  Link(int port) throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setChannelRpcTimeout(PATIENCE_MS);
    factory.setAutomaticRecoveryEnabled(false);
    factory.setSocketFactory(new OneSocket(socket));
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    connection = factory.newConnection();
    channel = connection.createChannel();
  }

  void stopReading() {
    socket.deaf = true;
  }

  /** Resets the TCP connection. */
  void vanish() throws IOException {
    socket.setSoLinger(true, 0);
    socket.close();
  }

  /** Throws if the broker has closed the channel. */
  void check() {
    if (!channel.isOpen()) {
      throw channel.getCloseReason();
    }
  }

  @Override
  public void close() {
    connection.abort(PATIENCE_MS);
  }

  private static final class DeafSocket extends Socket {
    volatile boolean deaf;

    @Override
    public InputStream getInputStream() throws IOException {
      return new FilterInputStream(super.getInputStream()) {
        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
          while (deaf && !isClosed()) {
            LockSupport.parkNanos(50_000_000);
          }
          return super.read(into, offset, length);
        }
      };
    }
  }

  /** The client asks only for an unconnected socket. */
  private static final class OneSocket extends SocketFactory {
    private final Socket socket;

    OneSocket(Socket socket) {
      this.socket = socket;
    }

    @Override
    public Socket createSocket() {
      return socket;
    }

    @Override
    public Socket createSocket(String host, int port) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress from, int fromPort) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) {
      throw new UnsupportedOperationException();
    }
  }
}
