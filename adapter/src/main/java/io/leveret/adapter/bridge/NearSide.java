package io.leveret.adapter.bridge;

import io.leveret.adapter.backend.Backend;
import io.leveret.broker.session.RetryPolicy;
import io.leveret.jms.Lease;
import io.leveret.jms.LeveretConnectionFactory;
import io.leveret.jms.SessionSource;
import io.leveret.jms.link.Link;
import io.leveret.jms.xa.ResourceManager;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Opens a bridge's end in Leveret. */
record NearSide(Backend broker, String allowedClasses) {
  /**
   * Opens it. If the server decides its branches, they must be among the adapter's own, which are
   * seen through the outages of a cluster.
   */
  End open(BridgeSpec spec, boolean serverDecides) throws JMSException, NamingException {
    ResourceManager manager = serverDecides ? broker.resourceManager() : new ResourceManager();
    LeveretConnectionFactory factory =
        new LeveretConnectionFactory(broker.connector()) {
          @Override
          protected SessionSource open(@Nullable String user, @Nullable String password)
              throws JMSException {
            return new Sessions(super.open(user, password), manager);
          }
        };
    factory.setVhost(spec.vhost());
    factory.setJmsAllowedClasses(allowedClasses);
    XAConnection connection = factory.createXAConnection();
    return End.open(connection, null, connection::createXASession, in -> spec.ours(), spec);
  }

  private record Sessions(SessionSource plain, ResourceManager resourceManager)
      implements SessionSource {
    @Override
    public Lease lease() throws JMSException {
      return plain.lease();
    }

    @Override
    public @Nullable Link link() {
      return plain.link();
    }

    /** An outage on the other side must not use up a message's attempts. */
    @Override
    public RetryPolicy retry() {
      return RetryPolicy.NONE;
    }
  }
}
