package io.leveret.jms.client;

import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;

/** Makes a JNDI context of connection factories and destinations from its environment. */
@SuppressWarnings("JdkObsolete") // JNDI passes a Hashtable.
public final class LeveretInitialContextFactory implements InitialContextFactory {
  private static final List<String> DEFAULT_FACTORIES =
      List.of(
          "ConnectionFactory",
          "QueueConnectionFactory",
          "TopicConnectionFactory",
          "XAConnectionFactory");

  @Override
  public Context getInitialContext(Hashtable<?, ?> environment) throws NamingException {
    Map<String, Object> bound = new HashMap<>();
    if (environment.get(Context.PROVIDER_URL) instanceof String addresses) {
      Object factory = factory(Context.PROVIDER_URL, addresses, environment);
      DEFAULT_FACTORIES.forEach(name -> bound.put(name, factory));
    }
    for (Map.Entry<?, ?> entry : environment.entrySet()) {
      String key = entry.getKey().toString();
      String name = key.substring(key.indexOf('.') + 1);
      String value = entry.getValue().toString().strip();
      if (key.startsWith("connectionFactory.")) {
        bound.put(name, factory(key, value, environment));
      } else if (key.startsWith("queue.")) {
        bound.put(name, new LeveretQueue(value));
      } else if (key.startsWith("topic.")) {
        bound.put(name, new LeveretTopic(value));
      }
    }
    return new FixedContext(bound, environment);
  }

  private static Object factory(String key, String addresses, Hashtable<?, ?> environment)
      throws NamingException {
    try {
      RemoteConnectionFactory factory = new RemoteConnectionFactory(addresses);
      if (environment.get(Context.SECURITY_PRINCIPAL) instanceof String user) {
        factory.setLogin(user, Objects.toString(environment.get(Context.SECURITY_CREDENTIALS), ""));
      }
      if (environment.get("leveret.clientId") instanceof String clientId) {
        factory.setClientId(clientId.strip());
      }
      if (environment.get("leveret.jmsAllowedClasses") instanceof String patterns) {
        factory.setJmsAllowedClasses(patterns);
      }
      return factory;
    } catch (IllegalArgumentException e) {
      throw new ConfigurationException(key + ": " + e.getMessage());
    }
  }
}
