/** What Payara does only for its own JMS provider. It runs on the server's threads. */
@NullMarked
package io.leveret.payara;

import org.jspecify.annotations.NullMarked;
