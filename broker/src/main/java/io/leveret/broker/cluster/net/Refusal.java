package io.leveret.broker.cluster.net;

import java.io.IOException;

/** Another node has answered, and will not have this one. The message says why. */
public final class Refusal extends IOException {
  Refusal(String reason) {
    super(reason);
  }
}
