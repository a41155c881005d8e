package io.leveret.junit;

import io.leveret.broker.Broker;

/** A broker that runs for a test. Its user is {@code guest}, with the password {@code guest}. */
public interface TestBroker {
  /** Returns the broker itself, for its administration and for JMS without a socket. */
  Broker broker();

  /** Returns the address that AMQP listens on, such as {@code 127.0.0.1}. */
  default String host() {
    return broker().amqpAddress().getAddress().getHostAddress();
  }

  /** Returns the AMQP port. */
  default int port() {
    return broker().amqpAddress().getPort();
  }

  /** Returns both as clients write them, such as {@code amqp://127.0.0.1:40123}. */
  default String amqpUri() {
    return broker().amqpUri();
  }

  /**
   * Returns the address of the HTTP API and the console, such as {@code http://127.0.0.1:40124}.
   */
  default String managementUri() {
    return broker().managementUri();
  }
}
