/**
 * JSON as plain maps and lists, and its mapping to field tables and messages. It has no threads or
 * shared state.
 */
@NullMarked
package io.leveret.broker.management.json;

import org.jspecify.annotations.NullMarked;
