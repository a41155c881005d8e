package io.leveret.jms.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Properties;
import javax.naming.ConfigurationException;
import javax.naming.NamingException;

/** Any lines of KEY=VALUE make a JNDI context or are refused. Nothing connects. */
public final class JndiFuzzer {
  private JndiFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) throws NamingException {
    Properties environment = new Properties();
    new String(data, UTF_8)
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> environment.setProperty(pair[0], pair[pair.length - 1]));
    try {
      new LeveretInitialContextFactory().getInitialContext(environment).close();
    } catch (ConfigurationException refused) {
      // It names the key and the fault.
    }
  }
}
