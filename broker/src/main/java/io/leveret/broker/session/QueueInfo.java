package io.leveret.broker.session;

/** A queue's declaration, with its ready messages and its consumers at one moment. */
public record QueueInfo(QueueSpec spec, long messages, int consumers) {
  public String name() {
    return spec.name();
  }
}
