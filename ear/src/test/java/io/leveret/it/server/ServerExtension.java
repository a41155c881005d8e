package io.leveret.it.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.broker.Broker;
import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.User;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.engine.queue.QueueType;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.arquillian.container.spi.ConfigurationException;
import org.jboss.arquillian.container.spi.client.container.ContainerConfiguration;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.container.DeploymentException;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.container.spi.event.container.BeforeStart;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;
import org.jboss.shrinkwrap.api.Archive;

/** Prepares the broker's data, and gives Arquillian the server that {@code it.server} names. */
public class ServerExtension implements LoadableExtension {
  /** As in arquillian.xml. */
  private static final Path FOLDER = Path.of("target/it-data/" + Clients.AMQP_PORT);

  @Override
  public void register(ExtensionBuilder builder) {
    builder.observer(Seed.class);
    if (!Server.NAME.isEmpty()) {
      builder.service(DeployableContainer.class, RunContainer.class);
    }
  }

  /** Makes what must be there before the beans deploy: a user, a vhost and a stream. */
  public static class Seed {
    public void seed(@Observes BeforeStart event) throws Exception {
      // An earlier run may have had the same port.
      try (Stream<Path> old = Files.walk(Files.createDirectories(FOLDER))) {
        old.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
      try (Broker broker =
              Broker.start(
                  Map.of(
                      "data.dir",
                      "" + FOLDER.resolve("data"),
                      "management.port",
                      "0",
                      "amqp.port",
                      "" + Clients.AMQP_PORT));
          Connection connection = Clients.connect("/")) {
        broker
            .administration()
            .apply(
                new Edit.PutVhost("shop", QueueType.CLASSIC),
                new Edit.PutPermissions("guest", "shop", ".*", ".*", ".*"),
                new Edit.PutUser(new User("till", PasswordHash.of("carrot"), List.of())),
                new Edit.PutPermissions("till", "/", "", "^till$", ""))
            .join();
        Channel channel = connection.createChannel();
        channel.exchangeDeclare("till", "fanout", true);
        channel.queueDeclare("till", true, false, false, null);
        channel.queueBind("till", "till", "");
        channel.queueDeclare("log", true, false, false, Map.of("x-queue-type", "stream"));
        channel.confirmSelect();
        for (int i = 0; i < 100; i++) {
          channel.basicPublish("", "log", Clients.TEXT, ("entry " + i).getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie();
      }
    }
  }

  /** The script deploys as it starts, so the server lives as long as the deployment. */
  public static class RunContainer implements DeployableContainer<NoConfiguration> {
    private Server server;

    @Override
    public Class<NoConfiguration> getConfigurationClass() {
      return NoConfiguration.class;
    }

    @Override
    public ProtocolDescription getDefaultProtocol() {
      return new ProtocolDescription("Local");
    }

    @Override
    public ProtocolMetaData deploy(Archive<?> archive) throws DeploymentException {
      try {
        String commands = Server.WILDFLY ? Server.resource("wildfly/sign-on.cli") : "";
        server = new Server(FOLDER.toAbsolutePath(), commands, "", archive);
        return new ProtocolMetaData();
      } catch (IOException e) {
        throw new DeploymentException("The server did not start", e);
      }
    }

    @Override
    public void undeploy(Archive<?> archive) {
      if (server != null) {
        server.close();
      }
    }
  }

  public static class NoConfiguration implements ContainerConfiguration {
    @Override
    public void validate() throws ConfigurationException {}
  }
}
