/**
 * A broker for JUnit 5 tests: {@link io.leveret.junit.LeveretTest} injects one, and {@link
 * io.leveret.junit.LeveretExtension} keeps one in a field. JUnit's threads start and stop it.
 */
@NullMarked
package io.leveret.junit;

import org.jspecify.annotations.NullMarked;
