/**
 * Keeps the broker within its memory and its disk, by paging and by holding publishers back. Any
 * thread may call it; reviews, sweeps and large reads start on the worker threads.
 */
@NullMarked
package io.leveret.broker.engine.flow;

import org.jspecify.annotations.NullMarked;
