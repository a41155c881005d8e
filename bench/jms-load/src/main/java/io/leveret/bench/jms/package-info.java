/** JMS workloads inside an application server, on request threads and managed ones. */
@NullMarked
package io.leveret.bench.jms;

import org.jspecify.annotations.NullMarked;
