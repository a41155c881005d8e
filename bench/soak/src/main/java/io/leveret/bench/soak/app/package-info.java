/** The application in the server, and all that the WAR holds. The container's threads run it. */
@NullMarked
package io.leveret.bench.soak.app;

import org.jspecify.annotations.NullMarked;
