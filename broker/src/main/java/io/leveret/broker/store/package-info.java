/**
 * The journal: one segmented, append-only log of everything that must outlive the process or leave
 * memory. It holds named definitions, and messages filed under a list id and a key; what those mean
 * is the engine's business. {@code docs/storage.md} gives the format.
 *
 * <p>Any thread may call {@link io.leveret.broker.store.Journal}. After recovery, everything else
 * here runs on the journal's one thread.
 */
@NullMarked
package io.leveret.broker.store;

import org.jspecify.annotations.NullMarked;
