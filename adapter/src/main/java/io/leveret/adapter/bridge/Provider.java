package io.leveret.adapter.bridge;

import io.leveret.adapter.backend.Backend;
import io.leveret.adapter.outbound.PooledConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.resource.Referenceable;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.Map;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** The other provider, as JNDI has it. */
final class Provider implements AutoCloseable {
  private final BridgeSpec spec;
  private final Context context;
  private final Map<String, Object> found = new HashMap<>();

  @SuppressWarnings("JdkObsolete") // JNDI takes a Hashtable.
  Provider(BridgeSpec spec) throws NamingException {
    this.spec = spec;
    this.context = new InitialContext(new Hashtable<>(spec.jndi()));
  }

  static boolean isTheirs(String destination) {
    return destination.matches("(jndi|queue|topic):.+");
  }

  /** Fails unless the names that the bridge needs are bound. */
  void check() throws NamingException {
    lookUp(spec.factory(), Object.class);
    if (spec.theirs().startsWith("jndi:")) {
      lookUp(nameIn(spec.theirs()), Destination.class);
    }
  }

  /** Tells whether the factory is a resource adapter's, whose XA only the server can drive. */
  boolean isPooled() throws NamingException {
    return lookUp(spec.factory(), Object.class) instanceof Referenceable;
  }

  /** Returns the factory's vhost if it is a pool of that broker's, and else null. */
  @Nullable String vhostIn(Backend broker) throws NamingException, JMSException {
    return lookUp(spec.factory(), Object.class) instanceof PooledConnectionFactory pool
            && pool.backend().equals(broker)
        ? broker.complete(pool.login()).vhost()
        : null;
  }

  boolean hasXa() throws NamingException {
    return lookUp(spec.factory(), Object.class) instanceof XAConnectionFactory;
  }

  End open(boolean transacted) throws NamingException, JMSException {
    ConnectionFactory factory = lookUp(spec.factory(), ConnectionFactory.class);
    Connection connection =
        spec.user() == null
            ? factory.createConnection()
            : factory.createConnection(spec.user(), spec.password());
    return end(connection, () -> connection.createSession(transacted, Session.AUTO_ACKNOWLEDGE));
  }

  End openXa() throws NamingException, JMSException {
    XAConnectionFactory factory = lookUp(spec.factory(), XAConnectionFactory.class);
    XAConnection connection =
        spec.user() == null
            ? factory.createXAConnection()
            : factory.createXAConnection(spec.user(), spec.password());
    return end(connection, connection::createXASession);
  }

  Destination destination(String text, Session session) throws NamingException, JMSException {
    if (text.startsWith("jndi:")) {
      return lookUp(nameIn(text), Destination.class);
    }
    return text.startsWith("queue:")
        ? session.createQueue(nameIn(text))
        : session.createTopic(nameIn(text));
  }

  private End end(Connection connection, End.Opener opener) throws NamingException, JMSException {
    return End.open(
        connection, spec.clientId(), opener, session -> destination(spec.theirs(), session), spec);
  }

  @SuppressWarnings("BanJNDI") // The names are the administrator's.
  private <T> T lookUp(String name, Class<T> type) throws NamingException {
    Object value = found.get(name);
    if (value == null) {
      try {
        value = context.lookup(name);
      } catch (NamingException e) {
        throw (NamingException) new NameNotFoundException("JNDI has no " + name).initCause(e);
      }
      found.put(name, value);
    }
    if (!type.isInstance(value)) {
      throw new NamingException(
          "%s is a %s, not a %s".formatted(name, value.getClass().getName(), type.getName()));
    }
    return type.cast(value);
  }

  private static String nameIn(String destination) {
    return destination.substring(destination.indexOf(':') + 1).strip();
  }

  @Override
  public void close() throws NamingException {
    context.close();
  }
}
