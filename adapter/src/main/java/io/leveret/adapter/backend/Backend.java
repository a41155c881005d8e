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
import java.util.function.Predicate;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/** A running broker, with the one resource manager that inflow and outbound work share. */
public final class Backend {
  /** The adapter's own login. No vhost stands for {@code /}, or for the one in a remote address. */
  public static final Login TRUSTED = new Login("", null, null);

  private final Connector connector;
  private final String defaultVhost;
  private final Predicate<Login> keepsOut;
  private final ResourceManager resourceManager;
  private final AllowedClasses allowedClasses;
  private @Nullable Recovery recovery;

  private record Recovery(Link link, XAResource resource) {}

  public Backend(
      Connector connector,
      String defaultVhost,
      Predicate<Login> keepsOut,
      ResourceManager resourceManager,
      AllowedClasses allowedClasses) {
    this.connector = connector;
    this.defaultVhost = defaultVhost;
    this.keepsOut = keepsOut;
    this.resourceManager = resourceManager;
    this.allowedClasses = allowedClasses;
  }

  public Link connect(Login login) throws JMSException {
    return new Link(connector, complete(login));
  }

  /** Gives a login without a vhost the default one. */
  public Login complete(Login login) {
    return login.vhost().isEmpty()
        ? new Login(defaultVhost, login.user(), login.password())
        : login;
  }

  /** Tells whether a remote broker or a cluster is away or refuses the login, which is logged. */
  public boolean keepsOut(Login login) {
    return keepsOut.test(complete(login));
  }

  public Connector connector() {
    return connector;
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
      if (recovery == null || !recovery.link().isOpen()) {
        Link link = connect(TRUSTED);
        recovery = new Recovery(link, new SessionResource(resourceManager, new Channels(link)));
      }
      return recovery.resource();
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
