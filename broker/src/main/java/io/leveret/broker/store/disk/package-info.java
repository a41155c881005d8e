/**
 * The files under the store, behind an interface so that tests can make them fail. The journal's
 * thread and the workers use them, and never an application's, whose interrupt would close a file.
 */
@NullMarked
package io.leveret.broker.store.disk;

import org.jspecify.annotations.NullMarked;
