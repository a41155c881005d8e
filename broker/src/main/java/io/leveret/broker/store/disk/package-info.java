/** The files under the store, behind an interface so that tests can make them fail. */
@NullMarked
package io.leveret.broker.store.disk;

import org.jspecify.annotations.NullMarked;
