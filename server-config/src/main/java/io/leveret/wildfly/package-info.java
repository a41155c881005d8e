/** What WildFly does only for its own JMS provider. It runs on the server's deployment threads. */
@NullMarked
package io.leveret.wildfly;

import org.jspecify.annotations.NullMarked;
