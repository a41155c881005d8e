package io.leveret.adapter.backend;

import jakarta.resource.ResourceException;

/** A resource adapter that can reach a broker. */
public interface BackendHolder {
  /** Returns the broker, or fails while the adapter is stopped. */
  Backend backend() throws ResourceException;
}
