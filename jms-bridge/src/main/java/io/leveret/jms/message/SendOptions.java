package io.leveret.jms.message;

import io.leveret.broker.selector.JmsHeaders;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;

/** How a producer sends a message. The constructor's arguments are not checked; use the withers. */
public record SendOptions(
    int deliveryMode,
    int priority,
    long timeToLive,
    long deliveryDelay,
    boolean withoutId,
    boolean withoutTimestamp) {
  public static final SendOptions DEFAULT =
      new SendOptions(Message.DEFAULT_DELIVERY_MODE, Message.DEFAULT_PRIORITY, 0, 0, false, false);

  /** Longer times mean "never", and could overflow when added to the clock. */
  private static final long MAX_MS = Duration.ofDays(3_650).toMillis();

  public SendOptions with(int mode, int newPriority, long newTimeToLive) throws JMSException {
    if (mode != DeliveryMode.PERSISTENT && mode != DeliveryMode.NON_PERSISTENT) {
      throw new JMSException("The delivery mode is " + mode + ", not PERSISTENT or NON_PERSISTENT");
    } else if (newPriority < 0 || newPriority > JmsHeaders.MAX_PRIORITY) {
      throw new JMSException("The priority is " + newPriority + ", not from 0 to 9");
    }
    return new SendOptions(
        mode, newPriority, newTimeToLive, deliveryDelay, withoutId, withoutTimestamp);
  }

  public SendOptions withDelay(long delay) throws JMSException {
    if (delay < 0 || delay > MAX_MS) {
      throw new JMSException("The delivery delay is " + delay + " ms, not from 0 to ten years");
    }
    return new SendOptions(deliveryMode, priority, timeToLive, delay, withoutId, withoutTimestamp);
  }

  public SendOptions withMode(int mode) throws JMSException {
    return with(mode, priority, timeToLive);
  }

  public SendOptions withPriority(int newPriority) throws JMSException {
    return with(deliveryMode, newPriority, timeToLive);
  }

  public SendOptions withTimeToLive(long newTimeToLive) throws JMSException {
    return with(deliveryMode, priority, newTimeToLive);
  }

  public SendOptions withIdDisabled(boolean disabled) {
    return new SendOptions(
        deliveryMode, priority, timeToLive, deliveryDelay, disabled, withoutTimestamp);
  }

  public SendOptions withTimestampDisabled(boolean disabled) {
    return new SendOptions(deliveryMode, priority, timeToLive, deliveryDelay, withoutId, disabled);
  }

  boolean expires() {
    return timeToLive > 0 && timeToLive <= MAX_MS;
  }
}
