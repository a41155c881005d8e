package io.leveret.adapter.outbound;

import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;

/** The connection manager where the server gives none. A connection ends with its one handle. */
final class NoPool implements ConnectionManager, ConnectionEventListener {
  private static final long serialVersionUID = 1L;

  @Override
  public Object allocateConnection(ManagedConnectionFactory factory, ConnectionRequestInfo request)
      throws ResourceException {
    ManagedConnection connection = factory.createManagedConnection(null, request);
    connection.addConnectionEventListener(this);
    return connection.getConnection(null, request);
  }

  @Override
  public void connectionClosed(ConnectionEvent event) {
    ((LeveretManagedConnection) event.getSource()).destroy();
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    connectionClosed(event);
  }

  @Override
  public void localTransactionStarted(ConnectionEvent event) {}

  @Override
  public void localTransactionCommitted(ConnectionEvent event) {}

  @Override
  public void localTransactionRolledback(ConnectionEvent event) {}
}
