package io.leveret.broker.engine.queue;

import io.leveret.broker.engine.flow.MemoryBudget;
import io.leveret.broker.store.Journal;
import io.leveret.broker.util.Timers;

/** What all queues share. */
public record Resources(Journal journal, MemoryBudget memory, Timers timers) {}
