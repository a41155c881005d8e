/**
 * An example in plain Jakarta EE. Orders arrive on the topic exchange {@code orders}, from an AMQP
 * client or from the page, and two MDBs handle them. It runs on the server's threads.
 */
@NullMarked
package io.leveret.example;

import org.jspecify.annotations.NullMarked;
