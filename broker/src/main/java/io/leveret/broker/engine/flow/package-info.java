/**
 * Keeps the broker within its memory and its disk, by paging and by holding publishers back.
 * Thread-safe.
 */
@NullMarked
package io.leveret.broker.engine.flow;

import org.jspecify.annotations.NullMarked;
