package io.leveret.jms.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Text, decoded on first use. It is always sent as UTF-8. */
public final class JmsTextMessage extends JmsMessage implements TextMessage {
  static final String TEXT_PLAIN = "text/plain";

  private byte @Nullable [] encoded;
  private Charset charset = UTF_8;
  private @Nullable String text;

  public JmsTextMessage(@Nullable String text) {
    this.text = text;
  }

  JmsTextMessage(byte @Nullable [] encoded, Charset charset) {
    this.encoded = encoded;
    this.charset = charset;
  }

  @Override
  public @Nullable String getText() {
    if (text == null && encoded != null) {
      text = new String(encoded, charset);
    }
    return text;
  }

  @Override
  public void setText(@Nullable String text) throws JMSException {
    checkWritable();
    this.text = text;
    this.encoded = null;
  }

  @Override
  public void clearBody() throws JMSException {
    super.clearBody();
    setText(null);
  }

  @Override
  String contentType() {
    return TEXT_PLAIN;
  }

  @Override
  byte @Nullable [] encodeBody() {
    if (encoded != null && charset.equals(UTF_8)) {
      return encoded;
    }
    String value = getText();
    return value == null ? null : value.getBytes(UTF_8);
  }

  @Override
  @Nullable Object body() {
    return getText();
  }
}
