/**
 * RabbitMQ's definitions format, read into edits and written from the broker's state. It runs on
 * the caller's thread.
 */
@NullMarked
package io.leveret.broker.management.definitions;

import org.jspecify.annotations.NullMarked;
