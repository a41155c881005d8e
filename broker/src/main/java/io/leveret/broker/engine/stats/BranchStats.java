package io.leveret.broker.engine.stats;

import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.Transaction;

/** A prepared XA branch, with the number of messages that it sends and that it has received. */
public record BranchStats(
    BranchId id,
    String vhost,
    int publishes,
    int settlements,
    long sinceMs,
    Transaction transaction) {}
