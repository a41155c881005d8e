package io.leveret.jms;

import static io.leveret.jms.link.Failures.runUnchecked;
import static io.leveret.jms.link.Failures.uncheckedOrNull;

import jakarta.jms.JMSConsumer;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** The simplified API's consumer. */
final class ContextConsumer implements JMSConsumer {
  private final JmsConsumer consumer;

  ContextConsumer(JmsConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public @Nullable String getMessageSelector() {
    return uncheckedOrNull(consumer::getMessageSelector);
  }

  @Override
  public @Nullable MessageListener getMessageListener() {
    return uncheckedOrNull(consumer::getMessageListener);
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) {
    runUnchecked(() -> consumer.setMessageListener(listener));
  }

  @Override
  public @Nullable Message receive() {
    return uncheckedOrNull(consumer::receive);
  }

  @Override
  public @Nullable Message receive(long timeoutMs) {
    return uncheckedOrNull(() -> consumer.receive(timeoutMs));
  }

  @Override
  public @Nullable Message receiveNoWait() {
    return uncheckedOrNull(consumer::receiveNoWait);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type) {
    return receiveBody(type, 0);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMs) {
    return body(type, JmsConsumer.waitNs(timeoutMs));
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return body(type, 0);
  }

  @Override
  public void close() {
    consumer.close();
  }

  private <T> @Nullable T body(Class<T> type, long waitNs) {
    return uncheckedOrNull(
        () -> {
          Message message = consumer.take(waitNs, type);
          return message == null ? null : message.getBody(type);
        });
  }
}
