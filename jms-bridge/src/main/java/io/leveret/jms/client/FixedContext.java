package io.leveret.jms.client;

import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import java.util.Hashtable;
import java.util.Map;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.Name;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.OperationNotSupportedException;

/** A JNDI context that only looks names up. Its superclass refuses all else, through one method. */
@SuppressWarnings({"JdkObsolete", "BanJNDI"}) // JNDI passes a Hashtable; a lookup reads only a map.
final class FixedContext extends InitialContext {
  private static final String QUEUES = "dynamicQueues/";
  private static final String TOPICS = "dynamicTopics/";

  private final Map<String, Object> bound;
  private final Hashtable<?, ?> environment;

  FixedContext(Map<String, Object> bound, Hashtable<?, ?> environment) throws NamingException {
    super(true);
    this.bound = bound;
    this.environment = environment;
  }

  @Override
  public Object lookup(String name) throws NamingException {
    Object found = bound.get(name);
    if (found != null) {
      return found;
    } else if (name.startsWith(QUEUES)) {
      return new LeveretQueue(name.substring(QUEUES.length()));
    } else if (name.startsWith(TOPICS)) {
      return new LeveretTopic(name.substring(TOPICS.length()));
    }
    throw new NameNotFoundException(
        "'%s' is not one of %s".formatted(name, bound.keySet().stream().sorted().toList()));
  }

  @Override
  public Object lookup(Name name) throws NamingException {
    return lookup(name.toString());
  }

  @Override
  public Hashtable<?, ?> getEnvironment() {
    return new Hashtable<>(environment);
  }

  @Override
  protected Context getDefaultInitCtx() throws NamingException {
    throw new OperationNotSupportedException("Leveret's JNDI context only looks names up");
  }

  @Override
  protected Context getURLOrDefaultInitCtx(String name) throws NamingException {
    return getDefaultInitCtx();
  }

  @Override
  protected Context getURLOrDefaultInitCtx(Name name) throws NamingException {
    return getDefaultInitCtx();
  }
}
