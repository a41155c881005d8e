/**
 * Turns the TLS settings and their files into server-side engines, for any listener. The files are
 * read on the starting thread; what comes of them is thread-safe.
 */
@NullMarked
package io.leveret.broker.tls;

import org.jspecify.annotations.NullMarked;
