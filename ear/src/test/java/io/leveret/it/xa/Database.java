package io.leveret.it.xa;

import io.leveret.it.server.Server;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.Driver;

/** The PostgreSQL at {@code it.postgres.port}, where {@link BookingBean} writes. */
public final class Database {
  private static final String PORT = System.getProperty("it.postgres.port");

  private Database() {}

  /** Returns the commands that give the server a data source for it. */
  public static String commands() throws IOException, URISyntaxException {
    Path driver = Path.of(Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return Server.resource(Server.WILDFLY ? "wildfly/database.cli" : "payara/database.asadmin")
        .replace("PORT", PORT)
        .replace("DRIVER", driver.toString());
  }

  public static void reset() throws SQLException {
    sql("drop table if exists booked; create table booked (text text)");
  }

  public static List<String> booked() throws SQLException {
    return sql("select text from booked");
  }

  public static List<String> inDoubt() throws SQLException {
    return sql("select gid from pg_prepared_xacts");
  }

  /** Has it refuse new connections, as if it were down, or take them again. */
  public static void setOpen(boolean open) throws SQLException {
    sql("template1", "alter database postgres allow_connections " + open);
  }

  private static List<String> sql(String text) throws SQLException {
    return sql("postgres", text);
  }

  private static List<String> sql(String name, String text) throws SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + PORT + "/" + name + "?user=postgres";
    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      List<String> values = new ArrayList<>();
      if (statement.execute(text)) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          values.add(rows.getString(1));
        }
      }
      return values;
    }
  }
}
