package io.leveret.adapter.backend;

import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.DomainCombiner;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.security.ProtectionDomain;

/**
 * Calls into the server without leaving the RAR's class loader behind. Before Java 24, a thread
 * keeps the loader of each class on the stack that made it, in its access control context. Servers
 * and drivers make pooled threads as they are called, and those outlive the RAR.
 */
@SuppressWarnings("removal") // It is not used where it has gone.
public final class Guest {
  private static final boolean NEEDED = Runtime.version().feature() < 24;

  private Guest() {}

  /** Work that may fail in one checked way. */
  public interface Step<E extends Exception> {
    void run() throws E;
  }

  /** Runs a step so that a thread made under it, or by such a thread, keeps no loader. */
  public static <E extends Exception> void run(Step<E> step) throws E {
    // A security manager needs to know the classes.
    if (NEEDED && System.getSecurityManager() == null) {
      Blank.run(step);
    } else {
      step.run();
    }
  }

  private static final class Blank {
    private static final AccessControlContext CONTEXT =
        new AccessControlContext(new AccessControlContext(new ProtectionDomain[0]), dropAll());

    @SuppressWarnings("unchecked") // The step throws no other checked exception.
    static <E extends Exception> void run(Step<E> step) throws E {
      PrivilegedExceptionAction<Boolean> action =
          () -> {
            step.run();
            return true;
          };
      try {
        AccessController.doPrivileged(action, CONTEXT);
      } catch (PrivilegedActionException e) {
        throw (E) e.getException();
      }
    }

    /** The threads keep the combiner, so its class must be the JDK's and not a lambda of ours. */
    private static DomainCombiner dropAll() {
      Class<?> domains = ProtectionDomain[].class;
      Thread thread = Thread.currentThread();
      ClassLoader ours = thread.getContextClassLoader();
      thread.setContextClassLoader(null);
      try {
        return MethodHandleProxies.asInterfaceInstance(
            DomainCombiner.class,
            MethodHandles.empty(MethodType.methodType(domains, domains, domains)));
      } finally {
        thread.setContextClassLoader(ours);
      }
    }
  }
}
