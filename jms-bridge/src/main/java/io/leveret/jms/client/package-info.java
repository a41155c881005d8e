/** JMS for programs outside the broker's JVM. It runs on its callers' threads. */
@NullMarked
package io.leveret.jms.client;

import org.jspecify.annotations.NullMarked;
