package io.leveret.broker;

import io.leveret.broker.cli.Leveret;

/** The entry point of {@code java -jar leveret-broker.jar}. */
public final class Main {
  private static final String LOG_FORMAT = "java.util.logging.SimpleFormatter.format";

  private Main() {}

  public static void main(String[] args) {
    System.getProperties().putIfAbsent(LOG_FORMAT, "%1$tF %1$tT %4$s %5$s%6$s%n");
    System.exit(Leveret.commandLine().execute(args));
  }
}
