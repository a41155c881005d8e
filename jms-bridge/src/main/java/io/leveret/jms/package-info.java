/**
 * The JMS provider's classic API. It runs on the application's threads. Outside a container, a
 * session also has a thread for its message listeners and one for its completion listeners, from
 * their first use until it closes.
 */
@NullMarked
package io.leveret.jms;

import org.jspecify.annotations.NullMarked;
