/**
 * The API's resources, in RabbitMQ's paths and shapes. They run on the HTTP workers, and may block.
 */
@NullMarked
package io.leveret.broker.management.api;

import org.jspecify.annotations.NullMarked;
