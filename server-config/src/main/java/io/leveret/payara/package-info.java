/** What Payara Micro lacks for JMS. It runs on the server's threads. */
@NullMarked
package io.leveret.payara;

import org.jspecify.annotations.NullMarked;
