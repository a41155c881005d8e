package io.leveret.jms;

import io.leveret.broker.session.RetryPolicy;
import io.leveret.jms.link.Link;
import io.leveret.jms.xa.ResourceManager;
import jakarta.jms.JMSException;
import org.jspecify.annotations.Nullable;

/** Where the sessions of one JMS connection come from: a link of its own, or a container's pool. */
public interface SessionSource {
  Lease lease() throws JMSException;

  /** Returns the connection's own link, or null if a container pools them. */
  @Nullable Link link();

  ResourceManager resourceManager();

  /** Returns what follows a failed delivery to the connection's consumers. */
  default RetryPolicy retry() {
    return Consumers.RETRY;
  }
}
