package io.leveret.broker.access;

import static io.leveret.broker.testing.Accounts.allowAll;
import static io.leveret.broker.testing.Accounts.closing;
import static io.leveret.broker.testing.Accounts.login;
import static io.leveret.broker.testing.Accounts.refusal;
import static io.leveret.broker.testing.Accounts.user;
import static io.leveret.broker.testing.Amqp.declare;
import static io.leveret.broker.testing.Amqp.drain;
import static io.leveret.broker.testing.Amqp.persistent;
import static io.leveret.broker.testing.Amqp.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PermissionsTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private Connection shop;

  @BeforeEach
  void connect() throws Exception {
    apply(user("shop"), allowAll("shop", "/"));
    shop = login(broker, "shop", "shop", "/").newConnection();
    declare(broker.channel(), "orders");
  }

  @AfterEach
  void disconnect() {
    shop.abort();
  }

  @Test
  void eachOperationNeedsItsOwnPermission() throws Exception {
    apply(new Edit.PutPermissions("shop", "/", "^shop", "^shop", "^shop"));
    declare(channel(), "shop.q");
    channel().exchangeDeclare("shop.x", "direct");
    channel().queueBind("shop.q", "shop.x", "k");

    assertThat(refusal(() -> declare(channel(), "q"))).isEqualTo(refused("configure", "queue 'q'"));
    assertThat(refusal(() -> channel().exchangeDelete("x")))
        .isEqualTo(refused("configure", "exchange 'x'"));
    assertThat(refusal(() -> channel().basicGet("orders", true)))
        .isEqualTo(refused("read", "queue 'orders'"));
    assertThat(refusal(() -> channel().queueBind("orders", "shop.x", "k")))
        .isEqualTo(refused("write", "queue 'orders'"));
    assertThat(refusal(() -> channel().queueBind("shop.q", "amq.direct", "k")))
        .isEqualTo(refused("read", "exchange 'amq.direct'"));
    assertThat(refusal(() -> declare(channel(), "shop.d", Map.of("x-dead-letter-exchange", ""))))
        .isEqualTo(refused("write", "exchange 'amq.default'"));
  }

  @Test
  void aRevokedPermissionStopsAChannelThatIsPublishing() throws Exception {
    Channel channel = channel();
    send(channel, "orders", "before");
    channel.queueDeclarePassive("orders");

    apply(new Edit.PutPermissions("shop", "/", ".*", "", ".*"));
    send(channel, "orders", "after");

    assertThat(closing(channel)).isEqualTo(refused("write", "exchange 'amq.default'"));
    assertThat(drain(channel(), "orders")).containsExactly("before");
  }

  @Test
  void clearedPermissionsCloseOpenConnectionsAndRefuseNewOnes() {
    apply(new Edit.ClearPermissions("shop", "/"));

    assertThat(closing(shop)).startsWith("320 CONNECTION_FORCED - access to vhost '/' refused");
    assertThat(refusal(() -> login(broker, "shop", "shop", "/").newConnection()))
        .isEqualTo("530 NOT_ALLOWED - access to vhost '/' refused for user 'shop'");
  }

  @Test
  void topicPermissionsCoverPublishesTheirCopiesAndBindings() throws Exception {
    apply(new Edit.PutTopicPermissions("shop", "/", "amq.topic", "^{username}\\.", "^shop\\."));
    Channel channel = channel();
    channel.queueBind("orders", "amq.topic", "shop.#");
    channel.basicPublish("amq.topic", "shop.new", null, new byte[] {'a'});
    channel.basicPublish(
        "amq.topic",
        "shop.new",
        persistent().headers(Map.of("BCC", List.of("bank.pay"))).build(),
        new byte[] {'b'});

    assertThat(closing(channel))
        .isEqualTo(refused("write", "topic 'bank.pay' in exchange 'amq.topic'"));
    assertThat(drain(channel(), "orders")).containsExactly("a");
    assertThat(refusal(() -> channel().queueBind("orders", "amq.topic", "#")))
        .isEqualTo(refused("read", "topic '#' in exchange 'amq.topic'"));

    apply(new Edit.ClearTopicPermissions("shop", "/", "amq.topic"));
    channel().queueBind("orders", "amq.topic", "#");
  }

  @Test
  void onlyAnImpersonatorPublishesAsSomeoneElseAndOnlyWhileItIsOne() throws Exception {
    apply(user("shop", User.IMPERSONATOR));
    Channel channel = channel();
    send(channel, "orders", persistent().userId("bank"), "before");
    channel.queueDeclarePassive("orders");

    apply(user("shop"));
    send(channel, "orders", persistent().userId("bank"), "after");

    assertThat(closing(channel))
        .isEqualTo(
            "406 PRECONDITION_FAILED - user_id property set to 'bank' but authenticated user was 'shop'");
    Channel honest = channel();
    send(honest, "orders", persistent().userId("shop"), "own");
    assertThat(drain(honest, "orders")).containsExactly("before", "own");
  }

  @Test
  void aConsumerIsCutOffOnceItsQueueMayNotBeReadAndNoSooner() throws Exception {
    Channel channel = channel();
    channel.basicConsume("orders", false, new DefaultConsumer(channel));
    channel.basicConsume("amq.rabbitmq.reply-to", true, new DefaultConsumer(channel));
    apply(new Edit.PutPermissions("shop", "/", "", "", "^orders$"));
    channel.queueDeclarePassive("orders");

    apply(new Edit.PutPermissions("shop", "/", "", "", "^shop"));

    assertThat(closing(shop)).startsWith("320 CONNECTION_FORCED - read access to queue 'orders'");
  }

  private Channel channel() throws IOException {
    return shop.createChannel();
  }

  private void apply(Edit... edits) {
    broker.broker().administration().apply(edits).join();
  }

  private static String refused(String permission, String thing) {
    return "403 ACCESS_REFUSED - %s access to %s in vhost '/' refused for user 'shop'"
        .formatted(permission, thing);
  }
}
