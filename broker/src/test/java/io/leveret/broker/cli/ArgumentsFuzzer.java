package io.leveret.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import picocli.CommandLine;

/** Parses command lines, and runs none. */
public final class ArgumentsFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "publish -e x -H k=v key body --url http://127.0.0.1:1 -V v",
          "policies set p ^q {} --priority 3 --json",
          "list queues",
          "replay q --id 1-2 --id 3-4 --to r",
          "peek -n 5 -- -q",
          "salvage a b",
          "import -");
  private static final CommandLine LINE = Leveret.commandLine();

  private ArgumentsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    // The options for passwords would wait for one.
    String line = new String(data, UTF_8).replace("password", "user");
    try {
      LINE.parseArgs(line.split(" ", -1));
    } catch (CommandLine.ParameterException refused) {
      assertThat(refused.getMessage()).isNotBlank();
    }
  }
}
