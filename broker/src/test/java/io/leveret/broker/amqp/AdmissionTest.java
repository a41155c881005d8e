package io.leveret.broker.amqp;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import io.leveret.broker.Broker;
import io.leveret.broker.testing.TestBroker;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdmissionTest {
  @RegisterExtension final TestBroker broker = new TestBroker().with("amqp.max.connections", "2");

  @Test
  void aConnectionPastTheLimitIsToldSoAndAFreedPlaceCanBeTaken() throws Exception {
    broker.connect();
    Connection second = broker.connect();

    assertThatThrownBy(broker::connect)
        .hasStackTraceContaining("node connection limit (2) is reached");

    second.close();
    await().ignoreExceptions().until(() -> broker.connect().isOpen());
  }

  @Test
  void anAnonymousLoginWorksOnlyWhereGuestsWould() throws Exception {
    anonymous(broker.port()).newConnection().close();

    try (Broker guarded =
        Broker.start(
            Map.of(
                "management.port",
                "0",
                "amqp.port",
                "0",
                "data.dir",
                broker.folder().resolve("guarded").toString(),
                "default.password",
                "secret"))) {
      assertThatThrownBy(anonymous(guarded.amqpAddress().getPort())::newConnection)
          .hasMessageContaining("ACCESS_REFUSED");
    }
  }

  private static ConnectionFactory anonymous(int port) {
    ConnectionFactory factory = TestBroker.factory(port);
    factory.setSaslConfig(DefaultSaslConfig.ANONYMOUS);
    return factory;
  }
}
