package io.leveret.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.it.server.Clients;
import io.leveret.it.server.Server;
import java.io.File;
import java.time.Duration;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.EnterpriseArchive;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs the example's EAR, which carries the adapter, on a server that has no other. */
@EnabledIfSystemProperty(named = "it.server", matches = "payara|wildfly")
class EarIT {
  @Test
  void theAdapterInsideAnEarServesItsBeansDefinitionsAndDefaultFactory() throws Exception {
    EnterpriseArchive ear =
        ShrinkWrap.createFromZipFile(
            EnterpriseArchive.class, new File("target/leveret-example.ear"));
    try (Server server = new Server(Server.folder("ear"), "", "", ear);
        Connection connection = Clients.connect("/")) {
      assertThat(server.log()).contains("#leveret");
      Channel channel = connection.createChannel();
      String replies = channel.queueDeclare().getQueue();
      channel.basicPublish(
          "orders",
          "order.created",
          Clients.TEXT.builder().replyTo(replies).build(),
          "hay".getBytes(UTF_8));
      assertThat(Clients.take(channel, replies).getBody())
          .asString(UTF_8)
          .isEqualTo("Emailed: hay");

      Clients.http("PUT", "/leveret-example/orders", "clover");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> Clients.http("GET", "/leveret-example/orders", ""),
              page -> page.contains("\"Audited\",\"order\":\"clover\""));
    }
  }
}
