package io.leveret.adapter;

import io.leveret.jms.destination.LeveretQueue;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import jakarta.resource.Referenceable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Hashtable;
import java.util.Set;
import javax.naming.Context;
import javax.naming.spi.InitialContextFactory;
import javax.transaction.xa.XAResource;

/** A JNDI context whose JMS provider dies at a chosen step, and stays dead until it is reset. */
public final class FlakyProvider implements InitialContextFactory {
  private static final Set<Class<?>> WRAPPED =
      Set.of(
          Connection.class, XAConnection.class, Session.class, XASession.class, XAResource.class);

  static volatile String dieAt;
  private static volatile boolean dead;
  private static volatile ConnectionFactory factory;

  static void reset(ConnectionFactory real) {
    factory = real;
    dieAt = "";
    dead = false;
  }

  static String lines(String bridge) {
    return "%1$s.factory = factory\n%1$s.jndi.java.naming.factory.initial = %2$s\n"
        .formatted(bridge, FlakyProvider.class.getName());
  }

  @Override
  public Context getInitialContext(Hashtable<?, ?> environment) {
    return (Context)
        proxy(
            (self, method, arguments) ->
                arguments == null
                    ? null
                    : arguments[0].equals("factory")
                        ? factory instanceof Referenceable
                            ? factory
                            : wrap(factory, ConnectionFactory.class, XAConnectionFactory.class)
                        : new LeveretQueue((String) arguments[0]),
            Context.class);
  }

  private static Object wrap(Object real, Class<?>... types) {
    return proxy(
        (self, method, arguments) -> {
          // An empty batch commits in one phase, and is no step to die at.
          boolean counts =
              arguments == null || !Boolean.TRUE.equals(arguments[arguments.length - 1]);
          String step = counts ? method.getName() : "";
          pass("before " + step);
          try {
            Object result = method.invoke(real, arguments);
            pass("after " + step);
            Class<?> type = method.getReturnType();
            return WRAPPED.contains(type) ? wrap(result, type) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        },
        types);
  }

  private static void pass(String step) {
    dead |= step.equals(dieAt);
    if (dead && !step.endsWith(" close")) {
      throw new IllegalStateException("The provider is dead");
    }
  }

  private static Object proxy(InvocationHandler handler, Class<?>... types) {
    return Proxy.newProxyInstance(FlakyProvider.class.getClassLoader(), types, handler);
  }
}
