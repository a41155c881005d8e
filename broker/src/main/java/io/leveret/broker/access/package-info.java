/** Who may log in, and what each user may do. Thread-safe. */
@NullMarked
package io.leveret.broker.access;

import org.jspecify.annotations.NullMarked;
