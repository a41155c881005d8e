package io.leveret.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a broker for a test class, or for one test method, and gives it to each parameter of the
 * type {@link TestBroker}. Nested classes share it, unless they have this annotation themselves.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(AnnotatedBrokers.class)
public @interface LeveretTest {
  /** Settings, each as {@code key=value}. */
  String[] settings() default {};

  /** The path, on the class path, of definitions as RabbitMQ exports them. */
  String definitions() default "";

  /** Whether each test of the class gets a new, empty broker. */
  boolean perTest() default false;
}
