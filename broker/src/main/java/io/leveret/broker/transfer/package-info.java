/**
 * What bridges and shovels share: a thread for each, which starts its work again after a failure,
 * and the state that operators see.
 */
@NullMarked
package io.leveret.broker.transfer;

import org.jspecify.annotations.NullMarked;
