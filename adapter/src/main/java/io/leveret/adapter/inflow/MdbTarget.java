package io.leveret.adapter.inflow;

import io.leveret.adapter.backend.Backend;
import io.leveret.adapter.outbound.PooledConnectionFactory;
import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import io.leveret.jms.destination.Location;
import io.leveret.jms.link.Login;
import io.leveret.jms.link.Source;
import jakarta.jms.Destination;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.annotation.Annotation;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** What an MDB reads, and as whom. Finding that out needs JNDI, so it happens at activation. */
record MdbTarget(Source source, Login login) {
  static MdbTarget resolve(Spellings given, MdbConfig config, MessageEndpointFactory endpoints)
      throws ResourceException, JMSException {
    Login login = Backend.TRUSTED;
    String clientId = given.text("clientId", "clientID");
    String factoryName = given.text("connectionFactoryLookup");
    if (factoryName != null) {
      if (!(lookUp(factoryName) instanceof PooledConnectionFactory factory)) {
        throw given.invalid(
            "connectionFactoryLookup", "the JNDI name of a Leveret connection factory");
      }
      login = factory.login();
      clientId = clientId == null ? factory.clientId() : clientId;
    }
    Location location = LeveretDestination.from(destination(given, config, endpoints)).location();
    Source source;
    try {
      source =
          Source.of(
              location,
              given.text("messageSelector"),
              given.flag(false, "noLocal") ? clientId : null);
    } catch (InvalidSelectorException e) {
      throw given.invalid("messageSelector", "a JMS selector, but " + e.getMessage());
    }
    if (!location.isQueue() && (config.durable() || config.shared())) {
      String name = given.text("subscriptionName");
      source =
          source.named(
              clientId,
              name != null ? name : endpoints.getActivationName(),
              config.durable(),
              true);
    }
    return new MdbTarget(source, login.as(given.text("user", "userName"), given.text("password")));
  }

  private static Destination destination(
      Spellings given, MdbConfig config, MessageEndpointFactory endpoints)
      throws ResourceException {
    String jndiName = given.text("destinationLookup");
    if (jndiName != null) {
      if (lookUp(jndiName) instanceof Destination found) {
        return found;
      }
      throw given.invalid("destinationLookup", "the JNDI name of a queue or a topic");
    }
    String name = given.text("destination");
    if (name == null) {
      name = mappedName(endpoints.getEndpointClass());
    }
    if (name.isEmpty()) {
      throw new InvalidPropertyException(
          "The MDB names no destination. Give it the activation property destinationLookup or destination.");
    } else if (config.useJndi() && lookUp(name) instanceof Destination found) {
      return found;
    } else if (name.startsWith("java:")) {
      throw new InvalidPropertyException(
          "The MDB's destination is '" + name + "', and JNDI has no queue or topic of that name.");
    }
    return config.topic() ? new LeveretTopic(name) : new LeveretQueue(name);
  }

  /** Reads the annotation by reflection, since a server need not show the EJB API to an adapter. */
  private static String mappedName(@Nullable Class<?> bean) throws ResourceException {
    for (Annotation annotation : bean == null ? new Annotation[0] : bean.getAnnotations()) {
      if (annotation.annotationType().getName().equals("jakarta.ejb.MessageDriven")) {
        try {
          return (String) annotation.annotationType().getMethod("mappedName").invoke(annotation);
        } catch (ReflectiveOperationException e) {
          throw new ResourceException("The mappedName of " + bean + " cannot be read", e);
        }
      }
    }
    return "";
  }

  @SuppressWarnings("BanJNDI") // The name comes from the deployment, never from a message.
  private static @Nullable Object lookUp(String name) {
    try {
      return InitialContext.doLookup(name);
    } catch (NamingException notBound) {
      return null;
    }
  }
}
