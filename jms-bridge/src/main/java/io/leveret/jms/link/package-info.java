/**
 * JMS's use of the broker's session API: declaring, sending, subscribing and waiting. JMS sessions
 * and MDB sessions both stand on it. It runs on its callers' threads, and starts none.
 */
@NullMarked
package io.leveret.jms.link;

import org.jspecify.annotations.NullMarked;
