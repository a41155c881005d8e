package io.leveret.jms;

import jakarta.jms.IllegalStateException;

/** What a connection and its sessions may work with, by the interface that they were asked for. */
enum Domain {
  QUEUES,
  TOPICS,
  BOTH;

  void require(Domain needed) throws IllegalStateException {
    if (this != BOTH && this != needed) {
      throw new IllegalStateException(
          this == QUEUES ? "This is for queues only" : "This is for topics only");
    }
  }
}
