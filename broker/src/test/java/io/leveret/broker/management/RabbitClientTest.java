package io.leveret.broker.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.ClientParameters;
import com.rabbitmq.http.client.GetAckMode;
import com.rabbitmq.http.client.GetEncoding;
import com.rabbitmq.http.client.domain.BindingInfo;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.InboundMessage;
import com.rabbitmq.http.client.domain.OutboundMessage;
import com.rabbitmq.http.client.domain.PolicyInfo;
import com.rabbitmq.http.client.domain.QueryParameters;
import com.rabbitmq.http.client.domain.QueueInfo;
import com.rabbitmq.http.client.domain.UserPermissions;
import io.leveret.broker.testing.TestBroker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** RabbitMQ's own management client, against Leveret. */
class RabbitClientTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private Client client;

  @BeforeEach
  void connect() throws Exception {
    client =
        new Client(
            new ClientParameters()
                .url(broker.broker().managementUri() + "/api/")
                .username("guest")
                .password("guest"));
  }

  @Test
  void itBuildsATopologyAndSendsAMessageThroughIt() {
    client.createVhost("a/b c");
    client.declareExchange("a/b c", "orders", new ExchangeInfo("topic", true, false));
    client.declareQueue("a/b c", "eu", new QueueInfo(true, false, false));
    client.bindQueue("a/b c", "eu", "orders", "eu.#", Map.of("k", 1));

    assertThat(client.publish("a/b c", "orders", "eu.fr", new OutboundMessage().payload("héllo")))
        .isTrue();
    assertThat(client.publish("a/b c", "orders", "us.ny", new OutboundMessage().payload("x")))
        .isFalse();
    assertThat(client.getQueue("a/b c", "eu").getMessagesReady()).isEqualTo(1);
    assertThat(client.get("a/b c", "eu", 5, GetAckMode.ACK_REQUEUE_FALSE, GetEncoding.AUTO))
        .extracting(InboundMessage::getPayload)
        .containsExactly("héllo");
    assertThat(client.getQueue("a/b c", "eu").getTotalMessages()).isZero();

    BindingInfo binding = client.getQueueBindingsBetween("a/b c", "orders", "eu").get(0);
    client.unbindQueue("a/b c", "eu", "orders", binding.getPropertiesKey());
    assertThat(client.getBindingsBySource("a/b c", "orders")).isEmpty();
    client.deleteQueue("a/b c", "eu");
    assertThat(client.getQueue("a/b c", "eu")).isNull();
  }

  @Test
  void itManagesUsersPoliciesAndLimits() {
    client.createUser("anna", "s3cret".toCharArray(), List.of("monitoring"));
    client.updatePermissions("/", "anna", new UserPermissions("^r", "^w", "^c"));
    client.declarePolicy("/", "cap", new PolicyInfo("^q", 1, "queues", Map.of("max-length", 3)));
    client.limitMaxNumberOfQueues("/", 7);

    assertThat(client.getUser("anna").getTags()).containsExactly("monitoring");
    assertThat(client.getPermissions("/", "anna").getWrite()).isEqualTo("^w");
    assertThat(client.getPolicies("/")).extracting(PolicyInfo::getName).containsExactly("cap");
    assertThat(client.getVhostLimits("/").getMaxQueues()).isEqualTo(7);
    assertThat(client.getDefinitions().getUsers()).hasSize(2);
    assertThat(client.alivenessTest("/")).isTrue();
    assertThat(client.getNodes().get(0).getMemoryLimit()).isPositive();
  }

  @Test
  void itSeesAndClosesAConnectionAndPagesQueues() throws Exception {
    Channel channel = broker.channel();
    for (int i = 0; i < 5; i++) {
      channel.queueDeclare("q" + i, true, false, false, null);
    }
    channel.basicQos(9);
    channel.basicConsume("q3", false, "mine", (tag, delivery) -> {}, tag -> {});

    assertThat(client.getOverview().getObjectTotals().getQueues()).isEqualTo(5);
    assertThat(client.getConsumers().get(0).getConsumerTag()).isEqualTo("mine");
    assertThat(client.getChannels().get(0).getPrefetchCount()).isEqualTo(9);
    QueryParameters second = new QueryParameters().pagination().pageSize(2).query();
    second.pagination().nextPage(client.getQueues(second));
    assertThat(client.getQueues(second).getItemsAsList())
        .extracting(QueueInfo::getName)
        .containsExactly("q2", "q3");

    client.closeConnection(client.getConnections().get(0).getName(), "maintenance");
    await().until(() -> !channel.getConnection().isOpen());
    assertThat(channel.getConnection().getCloseReason()).hasMessageContaining("maintenance");
  }
}
