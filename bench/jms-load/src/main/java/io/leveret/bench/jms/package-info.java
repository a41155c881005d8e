/** JMS workloads inside an application server, on request threads and its managed executor. */
@NullMarked
package io.leveret.bench.jms;

import org.jspecify.annotations.NullMarked;
