package io.leveret.broker.admin;

import static io.leveret.broker.testing.Accounts.allowAll;
import static io.leveret.broker.testing.Accounts.closing;
import static io.leveret.broker.testing.Accounts.login;
import static io.leveret.broker.testing.Accounts.refusal;
import static io.leveret.broker.testing.Accounts.user;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.drain;
import static io.leveret.broker.testing.Amqp.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.leveret.broker.Broker;
import io.leveret.broker.access.Account;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestBroker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AdministrationTest {
  @RegisterExtension final TestBroker broker = new TestBroker();

  @Test
  void vhostsShareNothing() throws Exception {
    admin().apply(new Edit.PutVhost("eu"), allowAll("guest", "eu")).join();
    Channel root = broker.channel();
    declare(root, "orders");
    root.exchangeDeclare("only-here", "fanout");
    try (Connection connection = open("eu")) {
      Channel eu = connection.createChannel();
      declare(eu, "orders");
      send(eu, "orders", "european");

      assertThat(drain(eu, "orders")).containsExactly("european");
      assertThat(drain(root, "orders")).isEmpty();
      assertThat(refusal(() -> eu.exchangeDeclarePassive("only-here")))
          .isEqualTo("404 NOT_FOUND - no exchange 'only-here' in vhost 'eu'");
    }
  }

  @Test
  void aDeletedVhostTakesItsConnectionsQueuesAndPermissionsWithIt() throws Exception {
    admin()
        .apply(
            new Edit.PutVhost("eu"),
            allowAll("guest", "eu"),
            new Edit.PutTopicPermissions("guest", "eu", "amq.topic", "", ""))
        .join();
    Connection bystander = broker.connect();
    Connection connection = open("eu");
    Channel channel = connection.createChannel();
    declare(channel, "orders");
    send(channel, "orders", "gone");
    channel.queueBind(channel.queueDeclare().getQueue(), "amq.direct", "k");
    channel.queueBind("orders", "amq.direct", "k");

    admin().deleteVhost("eu").join();

    assertThat(closing(connection)).isEqualTo("320 CONNECTION_FORCED - vhost 'eu' is deleted");
    assertThat(bystander.createChannel().isOpen()).isTrue();
    broker.restart();
    assertThat(refusal(() -> open("eu"))).isEqualTo("530 NOT_ALLOWED - vhost eu not found");
    assertThat(admin().accounts().get("guest").permissions()).containsOnlyKeys("/");
    assertThat(admin().accounts().get("guest").topicPermissions()).isEmpty();
    admin().apply(new Edit.PutVhost("eu"), allowAll("guest", "eu")).join();
    try (Connection again = open("eu")) {
      assertThat(refusal(() -> again.createChannel().queueDeclarePassive("orders")))
          .startsWith("404");
    }
  }

  @Test
  void aVhostsDefaultQueueTypeIsUsedAndKept() throws Exception {
    admin().apply(new Edit.PutVhost("/", QueueType.QUORUM), new Edit.PutVhost("eu")).join();
    declare(broker.channel(), "orders");
    admin().apply(new Edit.PutVhost("/")).join();
    broker.restart();

    assertThat(admin().vhosts()).isEqualTo(Map.of("/", QueueType.QUORUM, "eu", QueueType.CLASSIC));
    assertThat(
            refusal(() -> declare(broker.channel(), "orders", Map.of("x-queue-type", "classic"))))
        .contains("inequivalent arg 'x-queue-type'", "quorum");
  }

  @Test
  void aDeletedUsersConnectionsCloseEvenIfItsNameIsUsedAgain() throws Exception {
    admin().apply(user("shop"), allowAll("shop", "/")).join();
    Connection bystander = broker.connect();
    Connection connection = login(broker, "shop", "shop", "/").newConnection();

    admin().apply(new Edit.DeleteUser("shop"), user("shop")).join();

    assertThat(closing(connection)).isEqualTo("320 CONNECTION_FORCED - user 'shop' is deleted");
    assertThat(bystander.createChannel().isOpen()).isTrue();
    assertThat(admin().accounts().get("shop").permissions()).isEmpty();
  }

  @Test
  void theDefaultUserAndVhostStayDeleted() {
    admin().apply(new Edit.DeleteUser("guest")).join();
    admin().deleteVhost("/").join();
    broker.restart();

    assertThat(admin().accounts()).isEmpty();
    assertThat(admin().vhosts()).isEmpty();
  }

  @Test
  void oneBadEditRefusesThemAllAndIsNamed() {
    Edit vhost = new Edit.PutVhost("eu");
    assertThatThrownBy(
            () ->
                admin()
                    .apply(vhost, user("shop"), new Edit.PutPermissions("shop", "eu", "", "*", ""))
                    .join())
        .hasMessageContainingAll(
            "PRECONDITION_FAILED", "'*' is not a valid", "user=shop, vhost=eu");
    assertThatThrownBy(() -> admin().apply(vhost, allowAll("nobody", "eu")).join())
        .hasMessageStartingWith("NOT_FOUND - no user 'nobody'");
    assertThatThrownBy(() -> admin().apply(user("shop"), allowAll("shop", "us")).join())
        .hasMessageStartingWith("NOT_FOUND - no vhost 'us'");
    assertThatThrownBy(() -> admin().apply(vhost, user("two\nlines")).join())
        .hasMessageContaining("control characters");
    broker.restart();

    assertThat(admin().vhosts()).containsOnlyKeys("/");
    assertThat(admin().accounts()).containsOnlyKeys("guest");
  }

  @Test
  void anAcknowledgedChangeSurvivesAKill(@TempDir Path folder) throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                EditThenWait.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .start();
    assertThat(process.inputReader().lines().anyMatch("acknowledged"::equals)).isTrue();
    process.destroyForcibly().waitFor();

    try (Broker recovered = start(folder.toString())) {
      Account shop = recovered.administration().accounts().get("shop");
      assertThat(recovered.administration().vhosts()).containsEntry("eu", QueueType.QUORUM);
      assertThat(shop.user().tags()).containsExactly("monitoring", "impersonator");
      assertThat(shop.permissions().get("eu"))
          .hasToString("Permissions[configure=c, write=w, read=r]");
      assertThat(shop.topicPermissions().get(new Account.Topic("eu", "events")))
          .hasToString("TopicPermissions[write=^{username}, read=]");
    }
  }

  static final class EditThenWait {
    public static void main(String[] arguments) throws Exception {
      start(arguments[0])
          .administration()
          .apply(
              new Edit.PutVhost("eu", QueueType.QUORUM),
              user("shop", "monitoring", "impersonator"),
              new Edit.PutPermissions("shop", "eu", "c", "w", "r"),
              new Edit.PutTopicPermissions("shop", "eu", "events", "^{username}", ""))
          .join();
      System.out.println("acknowledged");
      System.in.readAllBytes();
    }
  }

  @Test
  void aClientMayDeclareWhileAnImportIsCheckedAndTheImportTakesItsQueue() {
    Local client = new Local(broker);
    QueueSpec queue = new QueueSpec("q", true, false, false, FieldTable.EMPTY);
    Runnable meanwhile = () -> client.declare(queue).send("q", "kept");
    List<Edit> edits =
        new ArrayList<>(List.of(new Edit.DeclareQueue("/", queue))) {
          private boolean declared;

          @Override
          public void forEach(Consumer<? super Edit> check) {
            super.forEach(check);
            if (!declared) {
              declared = true;
              CompletableFuture.runAsync(meanwhile).orTimeout(1, TimeUnit.MINUTES).join();
            }
          }
        };

    broker.broker().administration().apply(edits).join();

    assertThat(client.session.inspectQueue("q").join().messages()).isEqualTo(1);
  }

  private static Broker start(String folder) {
    return Broker.start(Map.of("management.port", "0", "amqp.port", "0", "data.dir", folder));
  }

  private Administration admin() {
    return broker.broker().administration();
  }

  private Connection open(String vhost) throws Exception {
    return login(broker, "guest", "guest", vhost).newConnection();
  }
}
