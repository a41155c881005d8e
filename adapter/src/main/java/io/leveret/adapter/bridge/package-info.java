/**
 * Bridges between Leveret and another JMS provider, which JNDI finds. Each runs on one thread of
 * its own, {@code leveret-bridge}.
 */
@NullMarked
package io.leveret.adapter.bridge;

import org.jspecify.annotations.NullMarked;
