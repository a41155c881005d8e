package io.leveret.broker;

import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.StartupException;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs the broker with no application server: {@code java -jar leveret-broker.jar}. */
public final class Main {
  private static final String LOG_FORMAT = "java.util.logging.SimpleFormatter.format";

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    if (args.length > 0) {
      boolean asked = args[0].equals("--help") || args[0].equals("-h");
      (asked ? System.out : System.err).print(usage());
      System.exit(asked ? 0 : 2);
    }
    System.getProperties().putIfAbsent(LOG_FORMAT, "%1$tF %1$tT %4$s %5$s%6$s%n");
    try {
      Broker broker = Broker.start(Map.of());
      Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
      System.out.println("Leveret is ready on " + broker.amqpUri());
    } catch (StartupException e) {
      System.err.println("Leveret cannot start. " + e.getMessage());
      System.exit(1);
    }
    Thread.currentThread().join();
  }

  private static String usage() {
    return "Usage: java -jar leveret-broker.jar\n\nRuns the broker until Ctrl-C. Settings come from these environment variables, or from\n"
        + "system properties such as -Dleveret.amqp.port=5673:\n\n"
        + Setting.all().stream()
            .map(
                setting ->
                    "  %s=%s%n      %s%n"
                        .formatted(setting, setting.defaultText(), setting.description()))
            .collect(Collectors.joining());
  }
}
