/** The broker as inflow and the connection pool see it. Any thread may use it. */
@NullMarked
package io.leveret.adapter.backend;

import org.jspecify.annotations.NullMarked;
