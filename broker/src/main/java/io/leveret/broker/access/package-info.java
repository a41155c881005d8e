/**
 * Who may log in, and what each user may do. Thread-safe. Permissions are checked on the caller's
 * thread; passwords that need a slow hash are checked on the one thread {@code leveret-login}.
 */
@NullMarked
package io.leveret.broker.access;

import org.jspecify.annotations.NullMarked;
