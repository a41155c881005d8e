package io.leveret.payara;

import static io.leveret.payara.Internals.call;
import static io.leveret.payara.Internals.list;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;
import org.glassfish.deployment.common.DeploymentException;
import org.jspecify.annotations.Nullable;

/**
 * The XA data sources that recovery scans. It would pass over one that is down and forget its
 * decisions, and the next start would roll back rows whose messages are acked.
 */
final class Databases {
  private static final long RETRY_MS = 1_000;

  private Databases() {}

  /** Waits until each of the domain's resources answers, if an earlier run has left a log. */
  static void await(Object resources, Path transactionLog) {
    try {
      if (hasRecords(transactionLog)) {
        for (String name : names(resources)) {
          await(name);
        }
      }
    } catch (IOException e) {
      throw new DeploymentException("The transaction log cannot be read", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DeploymentException("Transaction recovery was still waiting for a database", e);
    }
  }

  private static void await(String name) throws InterruptedException {
    Exception fault = faultOf(name);
    if (fault != null) {
      System.getLogger(Databases.class.getName())
          .log(
              Level.WARNING,
              "The start waits for the database of %s, since the last run may have left transactions in doubt there, and Payara would forget them: %s"
                  .formatted(name, fault.getMessage()));
      do {
        Thread.sleep(RETRY_MS);
      } while (faultOf(name) != null);
    }
  }

  @SuppressWarnings("BanJNDI") // The names are the administrator's.
  private static @Nullable Exception faultOf(String name) {
    try {
      InitialContext.<DataSource>doLookup(name).getConnection().close();
      return null;
    } catch (NamingException | SQLException e) {
      return e;
    }
  }

  private static boolean hasRecords(Path log) throws IOException {
    if (!Files.isDirectory(log)) {
      return false;
    }
    try (Stream<Path> files = Files.walk(log)) {
      return files.anyMatch(file -> String.valueOf(file.getFileName()).startsWith("extent."));
    }
  }

  private static Set<String> names(Object resources) {
    Set<Object> pools = new HashSet<>();
    for (Object pool : list(resources, "getResources")) {
      if (is(pool, "JdbcConnectionPool")
          && "javax.sql.XADataSource".equals(call(pool, "getResType"))) {
        pools.add(call(pool, "getName"));
      }
    }
    // The server's own database is in its process.
    pools.remove("__TimerPool");
    Set<String> names = new HashSet<>();
    for (Object resource : list(resources, "getResources")) {
      if (is(resource, "JdbcResource")
          && pools.contains(call(resource, "getPoolName"))
          && "true".equals(call(resource, "getEnabled"))) {
        names.add(String.valueOf(call(resource, "getJndiName")));
      }
    }
    return names;
  }

  private static boolean is(Object config, String type) {
    return Stream.of(config.getClass().getInterfaces())
        .anyMatch(each -> each.getSimpleName().equals(type));
  }
}
