/**
 * XA over the broker's transactions. A transaction manager may call from any thread, and no lock
 * here is held across a call to the broker that waits.
 */
@NullMarked
package io.leveret.jms.xa;

import org.jspecify.annotations.NullMarked;
