package io.leveret.adapter.bridge;

import io.leveret.jms.destination.LeveretDestination;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One bridge as it is configured.
 *
 * @param inbound whether its messages go to Leveret
 * @param theirs the other provider's destination: {@code jndi:NAME}, {@code queue:NAME} or {@code
 *     topic:NAME}
 * @param jndi the environment of the JNDI context; empty for the server's own
 */
record BridgeSpec(
    String name,
    boolean inbound,
    LeveretDestination ours,
    String vhost,
    String theirs,
    String factory,
    Map<String, String> jndi,
    @Nullable String user,
    @Nullable String password,
    @Nullable String clientId,
    @Nullable String selector,
    int batch,
    boolean xa) {

  /** Tells whether the other one leads back, between the same two brokers. */
  boolean isOppositeOf(BridgeSpec other) {
    return inbound != other.inbound && factory.equals(other.factory) && jndi.equals(other.jndi);
  }

  /** Leaves out the passwords. */
  @Override
  public String toString() {
    return name;
  }
}
