package io.leveret.broker.management.peers;

/** What one node's management asks another's. The order is part of the cluster protocol. */
public enum Question {
  /** Whose account a request's head shows. */
  IDENTIFY,
  /** Starts a visit with a request's head. */
  OPEN,
  /** Starts a visit whose body is the asking node's definitions file. */
  OPEN_IMPORT,
  /** A piece of the body. The last has the request run, and gets the start of the answer. */
  SEND,
  /** The next piece of the answer. */
  FETCH,
  /** Ends a visit, and says whether its answer has gone out. */
  END,
  /** The node's figures, ports, MDBs and bridges. */
  REPORT,
  /** Pauses or resumes an MDB. */
  PAUSE
}
