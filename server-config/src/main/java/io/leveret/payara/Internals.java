package io.leveret.payara;

import java.lang.reflect.Method;
import java.util.List;
import org.glassfish.deployment.common.DeploymentException;
import org.jspecify.annotations.Nullable;

/** Calls the parts of Payara that have grown apart from GlassFish, and so cannot be linked to. */
final class Internals {
  private Internals() {}

  static @Nullable Object call(Object target, String name, Object... arguments) {
    try {
      for (Method method : target.getClass().getMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          return method.invoke(target, arguments);
        }
      }
      throw new NoSuchMethodException(name);
    } catch (ReflectiveOperationException e) {
      throw new DeploymentException(
          "Leveret's add-on cannot call " + target.getClass().getName() + "." + name, e);
    }
  }

  static Iterable<?> list(Object target, String getter) {
    return call(target, getter) instanceof Iterable<?> items ? items : List.of();
  }
}
