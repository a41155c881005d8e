package io.leveret.adapter;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Passes connections on to a local port, until it is made deaf. */
final class Relay implements AutoCloseable {
  volatile boolean deaf;
  private final ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  Relay(int target) throws IOException {
    new Thread(() -> accept(target)).start();
  }

  int port() {
    return door.getLocalPort();
  }

  private void accept(int target) {
    try {
      while (true) {
        Socket client = door.accept();
        Socket broker = new Socket(door.getInetAddress(), target);
        new Thread(() -> copy(client, broker)).start();
        new Thread(() -> copy(broker, client)).start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void copy(Socket from, Socket to) {
    byte[] bytes = new byte[4096];
    try (to) {
      for (int length; (length = from.getInputStream().read(bytes)) >= 0; ) {
        to.getOutputStream().write(bytes, 0, deaf ? 0 : length);
      }
    } catch (IOException closed) {
      // Both ends close.
    }
  }

  @Override
  public void close() throws IOException {
    door.close();
  }
}
