package io.leveret.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;

/** Reaches the server under test. */
public final class Clients {
  public static final AMQP.BasicProperties TEXT =
      new AMQP.BasicProperties.Builder().deliveryMode(2).contentType("text/plain").build();
  public static final int AMQP_PORT = Integer.getInteger("it.amqp.port");
  static final int HTTP_PORT = Integer.getInteger("it.http.port");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Clients() {}

  public static Connection connect(String vhost) throws IOException, TimeoutException {
    return connect(AMQP_PORT, vhost);
  }

  public static Connection connect(int port, String vhost) throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    factory.setVirtualHost(vhost);
    factory.setAutomaticRecoveryEnabled(false);
    return factory.newConnection();
  }

  public static GetResponse take(Channel channel, String queue) {
    return await()
        .atMost(Duration.ofSeconds(90))
        .until(() -> channel.basicGet(queue, true), Objects::nonNull);
  }

  public static List<String> drain(Channel channel, String queue) throws IOException {
    return getAll(channel, queue, true);
  }

  /** The messages go back as the channel closes. */
  public static List<String> peek(Channel channel, String queue) throws IOException {
    return getAll(channel, queue, false);
  }

  private static List<String> getAll(Channel channel, String queue, boolean ack)
      throws IOException {
    List<String> texts = new ArrayList<>();
    for (GetResponse next; (next = channel.basicGet(queue, ack)) != null; ) {
      texts.add(new String(next.getBody(), UTF_8));
    }
    return texts;
  }

  public static String http(String method, String path, String body)
      throws IOException, InterruptedException {
    return http(HTTP_PORT, method, path, body);
  }

  static String http(int port, String method, String path, String body)
      throws IOException, InterruptedException {
    return HTTP.send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofMinutes(3))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .body();
  }
}
