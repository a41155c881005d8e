package io.leveret.broker.cli;

import io.leveret.broker.Broker;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.util.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command line's root, which with no subcommand runs the broker. */
@Command(
    name = "java -jar leveret-broker.jar",
    description = "With no command, runs the broker until Ctrl-C.",
    subcommands = {
      SalvageCommand.class,
      AdminCommands.UserCommands.class,
      AdminCommands.VhostCommands.class,
      AdminCommands.PermissionCommands.class,
      AdminCommands.PolicyCommands.class,
      ShovelCommands.class,
      NodeCommands.class
    })
public final class Leveret implements Callable<Integer> {
  private static final long READY_POLL_MS = 20;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Leveret() {}

  public static CommandLine commandLine() {
    CommandLine line = new CommandLine(new Leveret());
    for (Class<?> commands : List.of(BrokerCommands.class, MessageCommands.class)) {
      CommandLine.getCommandMethods(commands, null).forEach(line::addSubcommand);
    }
    line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(Leveret::explain);
    // The settings go in the root's help alone, and as they are: a footer would be a format string.
    Map<String, CommandLine.IHelpSectionRenderer> sections =
        new HashMap<>(line.getHelpSectionMap());
    sections.put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_FOOTER, help -> settings());
    line.getCommandSpec().usageMessage().sectionMap(sections);
    return line;
  }

  @Override
  public Integer call() throws InterruptedException {
    try {
      Broker broker = Broker.start(Map.of());
      Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
      if (!broker.isReady()) {
        System.out.println(
            "Leveret waits for its cluster on %s. See %s/health/ready"
                .formatted(broker.amqpUri(), broker.managementUri()));
      }
      while (!broker.isReady()) {
        Thread.sleep(READY_POLL_MS);
      }
      System.out.println("Leveret is ready on " + broker.amqpUri());
      System.out.println("Its console is on " + broker.managementUri());
    } catch (StartupException e) {
      System.err.println("Leveret cannot start. " + e.getMessage());
      return 1;
    }
    Thread.currentThread().join();
    return 0;
  }

  private static int explain(Exception failure, CommandLine line, CommandLine.ParseResult parsed)
      throws Exception {
    if (!(failure instanceof Remote.Failure || failure instanceof IllegalArgumentException)) {
      throw failure;
    }
    line.getErr().println(Text.printable(failure.getMessage()));
    return failure instanceof Remote.Failure known ? known.exitCode : CommandLine.ExitCode.USAGE;
  }

  private static String settings() {
    return "%nThe broker's settings come from these environment variables, or from%nsystem properties such as -Dleveret.amqp.port=5673:%n%n"
            .formatted()
        + Setting.all().stream()
            .map(
                setting ->
                    "  %s=%s%n      %s%n"
                        .formatted(setting, setting.defaultText(), setting.description()))
            .collect(Collectors.joining());
  }
}
