/** The commands of {@code leveret-broker.jar}. They run on the main thread. */
@NullMarked
package io.leveret.broker.cli;

import org.jspecify.annotations.NullMarked;
