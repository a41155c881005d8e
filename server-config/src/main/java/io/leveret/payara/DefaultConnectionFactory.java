package io.leveret.payara;

import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.glassfish.api.naming.NamedNamingObjectProxy;

/**
 * Gives Payara Micro the standard name of the default connection factory. It has no JMS provider of
 * its own, and so leaves the name out.
 *
 * <p>Micro lists its services before it adds libraries. So the entry for this class stands apart,
 * in {@code payara-micro/services}, which goes on the boot class path.
 */
public final class DefaultConnectionFactory implements NamedNamingObjectProxy {
  private static final String STANDARD_NAME = "java:comp/DefaultJMSConnectionFactory";
  private static final String RESOURCE = "jms/__defaultConnectionFactory";

  /** Keeps the suffix with which Payara asks for a variant of a resource, such as {@code __pm}. */
  @Override
  @SuppressWarnings("BanJNDI") // The name is a local one, with a fixed start.
  public Object handle(String name) throws NamingException {
    return InitialContext.doLookup(RESOURCE + name.substring(STANDARD_NAME.length()));
  }
}
