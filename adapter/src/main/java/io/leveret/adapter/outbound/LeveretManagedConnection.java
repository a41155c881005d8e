package io.leveret.adapter.outbound;

import io.leveret.adapter.backend.Backend;
import io.leveret.jms.Lease;
import io.leveret.jms.link.Channels;
import io.leveret.jms.link.Link;
import io.leveret.jms.link.Login;
import io.leveret.jms.xa.SessionResource;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * One pooled set of channels, lent to a JMS session at a time, or to several in one transaction.
 */
final class LeveretManagedConnection implements ManagedConnection {
  private final LeveretManagedConnectionFactory factory;
  private final Login login;
  private final Link link;
  private final Channels channels;
  private final SessionResource resource;
  private final LocalWork localWork;
  private final List<Lease> leases = new CopyOnWriteArrayList<>();
  private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
  private final Lease.Lender lender =
      new Lease.Lender() {
        @Override
        public void released(Lease lease) {
          if (leases.remove(lease)) {
            report(lease);
          }
        }

        @Override
        public void transferred(Lease lease) {
          leases.remove(lease);
        }
      };
  private @Nullable PrintWriter logWriter;

  LeveretManagedConnection(LeveretManagedConnectionFactory factory, Login login)
      throws JMSException, ResourceException {
    Backend backend = factory.backend();
    this.factory = factory;
    this.login = login;
    this.link = backend.connect(login);
    this.channels = new Channels(link);
    this.resource = new SessionResource(backend.resourceManager(), channels);
    this.localWork = new LocalWork(channels);
  }

  Login login() {
    return login;
  }

  boolean isValid() {
    return link.isOpen();
  }

  @Override
  public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    if (!isValid()) {
      report(null);
      throw new jakarta.resource.spi.CommException("The pooled connection has lost its broker");
    }
    // A pool may offer a transaction's connection again without asking whether it matches.
    if (!factory.login(subject, request).equals(login)) {
      throw Backend.toResource(
          new JMSSecurityException(
              "This pool gives a transaction one connection, which is logged in as "
                  + factory.backend().complete(login)));
    }
    Lease lease = new Lease(channels, lender);
    leases.add(lease);
    return lease;
  }

  @Override
  public void associateConnection(Object handle) throws ResourceException {
    if (!(handle instanceof Lease lease)) {
      throw new ResourceException(
          "The handle is another adapter's: " + handle.getClass().getName());
    }
    lease.transfer(channels, lender);
    leases.add(lease);
  }

  @Override
  public void cleanup() {
    leases.forEach(Lease::revoke);
    leases.clear();
    if (isValid() && !localWork.isActive()) {
      resource.leaveFinishedBranch();
    }
  }

  @Override
  public void destroy() {
    cleanup();
    localWork.abandon();
    channels.close();
    link.close();
  }

  @Override
  public XAResource getXAResource() {
    return resource;
  }

  @Override
  public LocalTransaction getLocalTransaction() {
    return localWork;
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  @Override
  public ManagedConnectionMetaData getMetaData() {
    return new MetaData(Objects.requireNonNullElse(login.user(), ""));
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  /** Tells the pool that a handle is closed, or that this connection is of no more use. */
  private void report(@Nullable Lease closed) {
    boolean valid = isValid();
    ConnectionEvent event =
        new ConnectionEvent(
            this,
            valid ? ConnectionEvent.CONNECTION_CLOSED : ConnectionEvent.CONNECTION_ERROR_OCCURRED);
    event.setConnectionHandle(closed);
    for (ConnectionEventListener listener : listeners) {
      if (valid) {
        listener.connectionClosed(event);
      } else {
        listener.connectionErrorOccurred(event);
      }
    }
  }

  private record MetaData(String getUserName) implements ManagedConnectionMetaData {
    @Override
    public String getEISProductName() {
      return "Leveret";
    }

    @Override
    public String getEISProductVersion() {
      return "1.0";
    }

    @Override
    public int getMaxConnections() {
      return 0;
    }
  }
}
