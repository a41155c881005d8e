package io.leveret.broker.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import io.leveret.broker.testing.Amqp;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DeclarationsTest extends ClientTestBase {
  @Test
  void aSecondDeclarationMustMatchTheFirst() throws Exception {
    Amqp.declare(channel, "q", Map.of("x-max-length", 5));
    Amqp.declare(
        channel,
        "q",
        Map.of("x-max-length", 5L, "x-queue-type", "classic", "x-quorum-initial-group-size", 3));

    assertThat(refusal(other -> Amqp.declare(other, "q")))
        .isEqualTo(
            "406 PRECONDITION_FAILED - inequivalent arg 'x-max-length' for queue 'q' in vhost '/': received none but current is the value '5' of type 'signedint'");
    assertThat(refusal(other -> Amqp.declare(other, "a", Map.of("x-queue-type", "odd"))))
        .endsWith("received 'odd' but current is 'classic'");
    assertThat(refusal(other -> other.exchangeDeclare("amq.topic", "direct", true)))
        .endsWith("received 'direct' but current is 'topic'");
  }

  @Test
  void anExclusiveQueueIsNeverDurableSoTheFlagMayDiffer() throws Exception {
    channel.queueDeclare("mine", true, true, false, null);

    assertThat(channel.queueDeclare("mine", false, true, false, null).getQueue()).isEqualTo("mine");
  }

  @Test
  void badArgumentsAreRefusedByName() throws Exception {
    assertThat(refusal(other -> Amqp.declare(other, "q", Map.of("x-message-ttl", -1))))
        .endsWith("'x-message-ttl' for queue 'q' in vhost '/': {value_negative,-1}");
    assertThat(refusal(other -> Amqp.declare(other, "q", Map.of("x-dead-letter-exchange", 1))))
        .contains("invalid type 'signedint' for arg 'x-dead-letter-exchange'");
    assertThat(
            refusal(
                other ->
                    Amqp.declare(
                        other, "q", Map.of("x-queue-type", "quorum", "x-max-priority", 5))))
        .endsWith("of queue type rabbit_quorum_queue");
    assertThat(
            refusal(
                other ->
                    other.exchangeDeclare(
                        "x", "direct", false, false, Map.of("alternate-exchange", 1))))
        .contains("invalid type 'signedint' for arg 'alternate-exchange'");
  }

  @Test
  void reservedAndMissingNamesAreRefused() throws Exception {
    assertThat(refusal(other -> Amqp.declare(other, "amq.mine"))).startsWith("403");
    assertThat(
            refusal(
                other -> {
                  other.queueDeclarePassive("a");
                  other.queueDeclarePassive("");
                }))
        .endsWith("no queue '' in vhost '/'");
    assertThat(refusal(other -> other.exchangeDelete("amq.direct"))).startsWith("403");
    assertThat(refusal(other -> other.queueBind("a", "", "key"))).startsWith("403");
    assertThat(refusal(other -> other.queueDeclarePassive("q")))
        .isEqualTo("404 NOT_FOUND - no queue 'q' in vhost '/'");
  }

  @Test
  void anExclusiveQueueIsLockedAndGoesWithItsConnection() throws Exception {
    Channel owner = broker.channel();
    String name = owner.queueDeclare().getQueue();

    assertThat(refusal(other -> other.queuePurge(name))).startsWith("405");
    owner.getConnection().close();
    assertThat(refusal(other -> other.queuePurge(name))).startsWith("404");
  }

  @Test
  void theLastConsumerTakesAnAutoDeleteQueueAndItsExchangeAlong() throws Exception {
    channel.exchangeDeclareNoWait("x", "fanout", false, true, false, null);
    channel.queueDeclareNoWait("q", false, false, true, null);
    channel.queueBindNoWait("q", "x", "", null);
    channel.basicCancel(Amqp.consume(channel, "q").tag());

    assertThat(refusal(other -> other.queueDeclarePassive("q"))).startsWith("404");
    assertThat(refusal(other -> other.exchangeDeclarePassive("x"))).startsWith("404");
  }

  @Test
  void conditionalDeletesSpareWhatIsInUse() throws Exception {
    Amqp.send(channel, "a", "1", "2");
    Amqp.consume(channel, "b");

    assertThat(refusal(other -> other.queueDelete("a", false, true))).endsWith("not empty");
    assertThat(refusal(other -> other.queueDelete("b", true, false))).endsWith("in use");
    assertThat(channel.queuePurge("a").getMessageCount()).isEqualTo(2);
    assertThat(channel.queueDelete("a", true, true).getMessageCount()).isZero();
  }
}
