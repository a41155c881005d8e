package io.leveret.adapter.backend;

import io.leveret.broker.session.Connector;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Login;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import io.leveret.jms.xa.SessionResource;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.resource.ResourceException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** A running broker, with the one resource manager that inflow and outbound work share. */
public final class Backend {
  public static final Login TRUSTED = new Login("/", null, null);

  private final Connector connector;
  private final ResourceManager resourceManager;
  private final AllowedClasses allowedClasses;
  private @Nullable XAResource recoveryResource;

  public Backend(
      Connector connector, ResourceManager resourceManager, AllowedClasses allowedClasses) {
    this.connector = connector;
    this.resourceManager = resourceManager;
    this.allowedClasses = allowedClasses;
  }

  public Link connect(Login login) throws JMSException {
    return new Link(connector, login);
  }

  public ResourceManager resourceManager() {
    return resourceManager;
  }

  public AllowedClasses allowedClasses() {
    return allowedClasses;
  }

  /** Servers ask for it again and again and never close it, so there is only one. */
  public synchronized XAResource recoveryResource() throws ResourceException {
    try {
      if (recoveryResource == null) {
        recoveryResource = new SessionResource(resourceManager, new Channels(connect(TRUSTED)));
      }
      return recoveryResource;
    } catch (JMSException e) {
      throw toResource(e);
    }
  }

  public static ResourceException toResource(JMSException e) {
    return e instanceof JMSSecurityException
        ? new jakarta.resource.spi.SecurityException(e.getMessage(), e)
        : new ResourceException(e.getMessage(), e);
  }
}
