/**
 * Policies and limits: what an operator sets on a vhost, and how that combines with a declaration's
 * own arguments. Everything here is immutable.
 */
@NullMarked
package io.leveret.broker.engine.policy;

import org.jspecify.annotations.NullMarked;
