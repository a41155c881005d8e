/**
 * What the adapter's parts share: the broker as they see it, and the ways to call the server and to
 * write a file. Any thread may use it.
 */
@NullMarked
package io.leveret.adapter.backend;

import org.jspecify.annotations.NullMarked;
