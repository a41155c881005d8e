package io.leveret.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RemoteClusterTransactionTest {
  @RegisterExtension final TestBroker broker = new TestBroker("reconnect_timeout=0").inCluster();

  @Test
  void aSendThatIsRefusedWithoutAnAnswerRollsItsTransactionBack() throws Exception {
    JMSContext jms = broker.context(JMSContext.SESSION_TRANSACTED);
    Queue deleted = jms.createQueue("deleted");
    Queue kept = jms.createQueue("kept");
    jms.createProducer().send(deleted, "first");
    jms.commit();
    broker.amqp().queueDelete("deleted");
    Thread.sleep(1_100); // The node trusts an address for a second, and then tries it out again.

    jms.createProducer().send(deleted, "refused").send(kept, "must not go alone");

    assertThatThrownBy(jms::commit).isInstanceOf(TransactionRolledBackRuntimeException.class);
    assertThat(broker.amqp().messageCount("kept")).isZero();
  }
}
