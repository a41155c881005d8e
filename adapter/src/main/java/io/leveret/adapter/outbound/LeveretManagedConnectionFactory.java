package io.leveret.adapter.outbound;

import io.leveret.adapter.backend.Backend;
import io.leveret.adapter.backend.BackendHolder;
import io.leveret.jms.link.Login;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.UnavailableException;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/** A pool's configuration: vhost, user, password and client id. */
public final class LeveretManagedConnectionFactory
    implements ManagedConnectionFactory,
        ValidatingManagedConnectionFactory,
        ResourceAdapterAssociation {
  private static final long serialVersionUID = 1L;

  /** WildFly recovers a pool only with a user name. This one, from a container, stands for none. */
  private static final String NO_USER = "(server)";

  private @Nullable ResourceAdapter adapter;
  private transient @Nullable PrintWriter logWriter;
  private @Nullable String vhost;
  private @Nullable String user;
  private @Nullable String password;
  private @Nullable String clientId;

  @Override
  public Object createConnectionFactory(ConnectionManager pool) {
    return new PooledConnectionFactory(this, pool);
  }

  @Override
  public Object createConnectionFactory() {
    return createConnectionFactory(new NoPool());
  }

  @Override
  public ManagedConnection createManagedConnection(
      @Nullable Subject subject, @Nullable ConnectionRequestInfo request) throws ResourceException {
    try {
      return new LeveretManagedConnection(this, login(subject, request));
    } catch (JMSException e) {
      throw Backend.toResource(e);
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // The interface has the raw type.
  public @Nullable ManagedConnection matchManagedConnections(
      Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
    Login login = login(subject, request);
    for (Object candidate : candidates) {
      if (candidate instanceof LeveretManagedConnection connection
          && connection.isValid()
          && connection.login().equals(login)) {
        return connection;
      }
    }
    return null;
  }

  @Override
  @SuppressWarnings("rawtypes") // The interface has the raw type.
  public Set<Object> getInvalidConnections(Set candidates) {
    Set<Object> invalid = new HashSet<>();
    for (Object candidate : candidates) {
      if (candidate instanceof LeveretManagedConnection connection && !connection.isValid()) {
        invalid.add(connection);
      }
    }
    return invalid;
  }

  Backend backend() throws ResourceException {
    if (adapter instanceof BackendHolder holder) {
      return holder.backend();
    }
    throw new UnavailableException("The connection factory is not attached to Leveret's adapter");
  }

  Login login() {
    return (vhost == null || vhost.isEmpty() ? Backend.TRUSTED : new Login(vhost, null, null))
        .as(user, password);
  }

  /** Prefers the application's own credentials, then the container's, then the factory's. */
  Login login(@Nullable Subject subject, @Nullable ConnectionRequestInfo request) {
    Login configured = login();
    if (request instanceof LoginRequest asked && !asked.login().equals(configured)) {
      return asked.login();
    }
    if (subject != null) {
      for (PasswordCredential credential :
          subject.getPrivateCredentials(PasswordCredential.class)) {
        if (equals(credential.getManagedConnectionFactory())
            && !NO_USER.equals(credential.getUserName())) {
          return configured.as(credential.getUserName(), new String(credential.getPassword()));
        }
      }
    }
    return configured;
  }

  public @Nullable String getVhost() {
    return vhost;
  }

  public void setVhost(@Nullable String vhost) {
    this.vhost = vhost;
  }

  public @Nullable String getUser() {
    return user;
  }

  public void setUser(@Nullable String user) {
    this.user = user;
  }

  public @Nullable String getPassword() {
    return password;
  }

  public void setPassword(@Nullable String password) {
    this.password = password;
  }

  public @Nullable String getClientId() {
    return clientId;
  }

  public void setClientId(@Nullable String clientId) {
    this.clientId = clientId;
  }

  /** Another spelling of {@link #getUser}. */
  public @Nullable String getUserName() {
    return user;
  }

  public void setUserName(@Nullable String user) {
    if (user != null && !user.isEmpty()) {
      this.user = user;
    }
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = adapter;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LeveretManagedConnectionFactory that
        && Objects.equals(adapter, that.adapter)
        && login().equals(that.login())
        && Objects.equals(clientId, that.clientId);
  }

  @Override
  public int hashCode() {
    return Objects.hash(login(), clientId);
  }
}
