/**
 * Shovels, which move messages between this broker and others over the session API. Each runs on
 * one thread of its own, {@code leveret-shovel}, and its remote connections have theirs.
 */
@NullMarked
package io.leveret.broker.shovel;

import org.jspecify.annotations.NullMarked;
