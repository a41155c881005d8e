package io.leveret.jms;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/** A loopback port in front of a broker, whose connections a test can cut or silence. */
final class Relay implements AutoCloseable {
  private final ServerSocket port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  volatile boolean dropsRequests;
  volatile boolean dropsAnswers;

  Relay(IntSupplier target) throws IOException {
    run(
        () -> {
          while (!port.isClosed()) {
            Socket client = port.accept();
            run(
                () -> {
                  try (client;
                      Socket broker =
                          new Socket(InetAddress.getLoopbackAddress(), target.getAsInt())) {
                    sockets.addAll(List.of(client, broker));
                    run(() -> copy(broker, client, () -> dropsAnswers));
                    copy(client, broker, () -> dropsRequests);
                  }
                });
          }
        });
  }

  String address() {
    return "amqp://127.0.0.1:" + port.getLocalPort();
  }

  void cut() throws IOException {
    for (Socket socket : List.copyOf(sockets)) {
      socket.close();
      sockets.remove(socket);
    }
    dropsRequests = false;
    dropsAnswers = false;
  }

  @Override
  public void close() throws IOException {
    port.close();
    cut();
  }

  private static void copy(Socket from, Socket to, BooleanSupplier drops) throws IOException {
    try (to) {
      to.setTcpNoDelay(true);
      byte[] bytes = new byte[65_536];
      for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
        if (!drops.getAsBoolean()) {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void run(Work work) {
    new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException cut) {
                // That is how each thread here ends.
              }
            })
        .start();
  }
}
