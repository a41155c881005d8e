/** What JMS definitions mean, on any server. It runs on the server's deployment threads. */
@NullMarked
package io.leveret.definitions;

import org.jspecify.annotations.NullMarked;
