/** An MDB workload inside an application server, on the request's thread and the MDB's. */
@NullMarked
package io.leveret.bench.mdb;

import org.jspecify.annotations.NullMarked;
