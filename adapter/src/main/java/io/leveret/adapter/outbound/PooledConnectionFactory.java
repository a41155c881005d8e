package io.leveret.adapter.outbound;

import io.leveret.adapter.backend.Backend;
import io.leveret.jms.ConnectionFactoryBase;
import io.leveret.jms.Lease;
import io.leveret.jms.SessionSource;
import io.leveret.jms.link.Failures;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Login;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import jakarta.jms.JMSException;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The connection factory that applications look up. */
public final class PooledConnectionFactory extends ConnectionFactoryBase
    implements Serializable, Referenceable {
  private static final long serialVersionUID = 1L;

  private final LeveretManagedConnectionFactory factory;
  private final ConnectionManager pool;
  private @Nullable Reference reference;

  PooledConnectionFactory(LeveretManagedConnectionFactory factory, ConnectionManager pool) {
    this.factory = factory;
    this.pool = pool;
  }

  /** Returns the configured login, for an MDB that names this factory. */
  public Login login() {
    return factory.login();
  }

  @Override
  public @Nullable String clientId() {
    String id = factory.getClientId();
    return id == null || id.isEmpty() ? null : id;
  }

  @Override
  protected SessionSource open(@Nullable String user, @Nullable String password)
      throws JMSException {
    Backend backend = backend();
    Login login = login().as(user, password);
    if (user != null) {
      // JMS refuses a wrong password here, and not at the first session.
      new Pooled(new LoginRequest(login), backend).lease().release();
    }
    return new Pooled(new LoginRequest(login), backend);
  }

  @Override
  protected AllowedClasses allowedClasses() throws JMSException {
    return backend().allowedClasses();
  }

  @Override
  public @Nullable Reference getReference() {
    return reference;
  }

  @Override
  public void setReference(Reference reference) {
    this.reference = reference;
  }

  /** Returns the broker that it leads to. */
  public Backend backend() throws JMSException {
    try {
      return factory.backend();
    } catch (ResourceException e) {
      throw toJms(e);
    }
  }

  /** Servers wrap what the adapter threw, each in its own way. */
  private static JMSException toJms(ResourceException e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof JMSException original) {
        return original;
      }
    }
    return Failures.causedBy(new JMSException(e.getMessage()), e);
  }

  private final class Pooled implements SessionSource {
    private final LoginRequest request;
    private final Backend backend;

    Pooled(LoginRequest request, Backend backend) {
      this.request = request;
      this.backend = backend;
    }

    @Override
    public Lease lease() throws JMSException {
      try {
        return (Lease) pool.allocateConnection(factory, request);
      } catch (ResourceException e) {
        throw toJms(e);
      }
    }

    @Override
    public @Nullable Link link() {
      return null;
    }

    @Override
    public ResourceManager resourceManager() {
      return backend.resourceManager();
    }
  }
}
