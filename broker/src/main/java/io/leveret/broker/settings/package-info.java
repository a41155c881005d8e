/** The broker's settings, each declared once. Everything here is immutable. */
@NullMarked
package io.leveret.broker.settings;

import org.jspecify.annotations.NullMarked;
