/**
 * A small HTTP server: routes, logins and limits. One event loop reads requests and answers those
 * that need no login; a few workers, which may block, do the rest. In a cluster, a {@link
 * io.leveret.broker.management.http.Call} may be served by another node.
 */
@NullMarked
package io.leveret.broker.management.http;

import org.jspecify.annotations.NullMarked;
