package io.leveret.broker.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker with the queues "a" and "b", and a channel to it. */
abstract class ClientTestBase {
  interface Steps {
    void run(Channel channel) throws Exception;
  }

  @RegisterExtension final TestBroker broker = new TestBroker().with("max.message.size", "1MiB");
  Connection connection;
  Channel channel;

  @BeforeEach
  void connect() throws Exception {
    connection = broker.connect();
    channel = connection.createChannel();
    Amqp.declare(channel, "a");
    Amqp.declare(channel, "b");
  }

  /** Returns the code and the text with which some steps get a new channel closed. */
  String refusal(Steps steps) throws Exception {
    Channel doomed = connection.createChannel();
    assertThatThrownBy(
            () -> {
              steps.run(doomed);
              doomed.basicQos(0);
            })
        .isNotInstanceOf(AssertionError.class);
    AMQP.Channel.Close close = (AMQP.Channel.Close) doomed.getCloseReason().getReason();
    return close.getReplyCode() + " " + close.getReplyText();
  }

  void publish(String exchange, String key, Map<String, Object> headers, String body)
      throws IOException {
    channel.basicPublish(
        exchange, key, Amqp.persistent().headers(headers).build(), body.getBytes(UTF_8));
  }

  long ready(String queue) throws IOException {
    return channel.messageCount(queue);
  }
}
