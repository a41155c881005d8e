package io.leveret.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.Queue;
import jakarta.jms.StreamMessage;
import jakarta.jms.Topic;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Bytes and stream messages, after a trip through the broker. */
@Timeout(60)
class BodyTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private JMSContext jms;

  @BeforeEach
  void connect() {
    jms = broker.context();
  }

  @Test
  void aBytesMessageReadsWhatWasWrittenAndAFailedReadKeepsItsPlace() throws Exception {
    BytesMessage sent = jms.createBytesMessage();
    sent.writeUTF("grüß\0");
    sent.writeObject(-2.5);
    sent.writeBytes(new byte[] {1, -1, 2, 3}, 1, 2);
    assertThatThrownBy(sent::readByte).isInstanceOf(MessageNotReadableException.class);
    BytesMessage received = (BytesMessage) trip(sent);

    assertThat(received.readUTF()).isEqualTo("grüß\0");
    assertThat(received.readDouble()).isEqualTo(-2.5);
    assertThatThrownBy(received::readInt).isInstanceOf(MessageEOFException.class);
    assertThat(received.readUnsignedShort()).isEqualTo(0xff02);
    assertThat(received.readBytes(new byte[1])).isEqualTo(-1);
    assertThatThrownBy(() -> received.writeInt(1)).isInstanceOf(MessageNotWriteableException.class);
  }

  @Test
  void changingABodyAfterASendOrAReceiveChangesNoOtherCopy() throws Exception {
    Topic topic = jms.createTopic("t");
    JMSConsumer first = jms.createConsumer(topic);
    JMSConsumer second = jms.createConsumer(topic);
    byte[] body = {1};
    jms.createProducer().send(topic, body);
    body[0] = 2;
    first.receiveBody(byte[].class)[0] = 3;

    assertThat(second.receiveBody(byte[].class)).containsExactly(1);
  }

  @Test
  void aStreamMessageKeepsEachTypeAndHandsOutBytesInPieces() throws Exception {
    List<Object> values =
        Arrays.asList(true, (byte) -1, (short) -2, 'ß', 3, 4L, 5.5f, 6.5, "7", null);
    StreamMessage sent = jms.createStreamMessage();
    for (Object value : values) {
      sent.writeObject(value);
    }
    sent.writeBytes(new byte[] {1, 2, 3});
    StreamMessage received = (StreamMessage) trip(sent);

    assertThatThrownBy(received::readInt).isInstanceOf(MessageFormatException.class);
    for (Object value : values) {
      assertThat(received.readObject()).isEqualTo(value);
    }
    byte[] piece = new byte[2];
    assertThat(received.readBytes(piece)).isEqualTo(2);
    assertThatThrownBy(received::readObject).isInstanceOf(MessageFormatException.class);
    assertThat(received.readBytes(piece)).isEqualTo(1);
    assertThat(piece).containsExactly(3, 2);
    assertThatThrownBy(received::readObject).isInstanceOf(MessageEOFException.class);
  }

  private Message trip(Message message) {
    Queue queue = jms.createQueue("q");
    jms.createProducer().send(queue, message);
    return jms.createConsumer(queue).receive();
  }
}
