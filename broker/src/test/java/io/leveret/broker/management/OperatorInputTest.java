package io.leveret.broker.management;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.leveret.broker.access.PasswordHashFuzzer;
import io.leveret.broker.access.RuleFuzzer;
import io.leveret.broker.cli.ArgumentsFuzzer;
import io.leveret.broker.management.definitions.ImportFuzzer;
import io.leveret.broker.management.peers.PeersFuzzer;
import io.leveret.broker.settings.SettingsFuzzer;
import io.leveret.broker.shovel.ShovelFuzzer;
import io.leveret.broker.tls.PemFuzzer;
import io.leveret.broker.util.Text;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Feeds the parsers of what operators write their valid inputs, and then those with mistakes. */
@Timeout(300)
class OperatorInputTest {
  private static final List<String> ODDITIES =
      List.of(
          "",
          "null",
          "-1",
          "99999999999",
          "9223372036854775807",
          "1e999",
          "[]",
          "{}",
          "''",
          "true",
          "%",
          "\377",
          "x".repeat(300));

  private interface Target {
    void take(byte[] input) throws Exception;
  }

  @Test
  void requestsAreTakenOrRefused() throws Exception {
    RoutesFuzzer.fuzzerInitialize();
    try {
      feed(RoutesFuzzer.SEEDS, 600, RoutesFuzzer::fuzzerTestOneInput);
    } finally {
      RoutesFuzzer.fuzzerTearDown();
    }
  }

  @Test
  void messagesBetweenNodesAreTakenOrRefused() throws Exception {
    PeersFuzzer.fuzzerInitialize();
    try {
      feed(PeersFuzzer.SEEDS, 200, PeersFuzzer::fuzzerTestOneInput);
    } finally {
      PeersFuzzer.fuzzerTearDown();
    }
  }

  @Test
  void definitionsAreTakenOrRefused() throws Exception {
    feed(ImportFuzzer.SEEDS, 500, ImportFuzzer::fuzzerTestOneInput);
  }

  @Test
  void shovelsAreTakenOrRefused() throws Exception {
    feed(ShovelFuzzer.SEEDS, 500, ShovelFuzzer::fuzzerTestOneInput);
  }

  @Test
  void permissionsAreTakenOrRefused() throws Exception {
    feed(RuleFuzzer.SEEDS, 100, RuleFuzzer::fuzzerTestOneInput);
  }

  @Test
  void hashesAreTakenOrRefused() throws Exception {
    feed(PasswordHashFuzzer.SEEDS, 200, PasswordHashFuzzer::fuzzerTestOneInput);
  }

  @Test
  void settingsAreTakenOrRefused() throws Exception {
    feed(SettingsFuzzer.SEEDS, 50, SettingsFuzzer::fuzzerTestOneInput);
  }

  @Test
  void commandLinesAreTakenOrRefused() throws Exception {
    feed(ArgumentsFuzzer.SEEDS, 100, ArgumentsFuzzer::fuzzerTestOneInput);
  }

  @Test
  void pemFilesAreTakenOrRefused() throws Exception {
    feed(PemFuzzer.SEEDS, 100, PemFuzzer::fuzzerTestOneInput);
  }

  private static void feed(List<String> seeds, int rounds, Target target) {
    Random random = new Random(1);
    for (int i = 0; i < rounds * Integer.getInteger("fuzz.times", 1); i++) {
      String seed = seeds.get(i % seeds.size());
      String input = i < seeds.size() ? seed : mutate(seed, random);
      assertThatCode(() -> target.take(input.getBytes(ISO_8859_1)))
          .as("%s", Text.printable(input))
          .doesNotThrowAnyException();
    }
  }

  /** Replaces a byte, or a whole word or value. */
  private static String mutate(String seed, Random random) {
    List<MatchResult> parts =
        Pattern.compile(List.of("(?s).", "\\w+", "(?s)'[^']*'|\\d+|^.").get(random.nextInt(3)))
            .matcher(seed + "0")
            .results()
            .toList();
    MatchResult part = parts.get(random.nextInt(parts.size()));
    String other =
        part.group().length() == 1 && random.nextBoolean()
            ? Character.toString(random.nextInt(256))
            : ODDITIES.get(random.nextInt(ODDITIES.size()));
    return new StringBuilder(seed).replace(part.start(), part.end(), other).toString();
  }
}
