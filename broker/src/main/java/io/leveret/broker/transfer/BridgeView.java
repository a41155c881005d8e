package io.leveret.broker.transfer;

import org.jspecify.annotations.Nullable;

/** A bridge to another JMS provider, as the adapter shows it to operators. Thread-safe. */
public interface BridgeView {
  String name();

  /** Returns the vhost of its end in Leveret. */
  String vhost();

  String source();

  String target();

  /** Tells whether it uses XA, which is unknown until it has found the other provider. */
  @Nullable Boolean isOnceOnly();

  Worker worker();
}
