package io.leveret.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.testing.TestBroker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class RemoteCommandsTest {
  @RegisterExtension final TestBroker broker = new TestBroker();

  private String run(int exitCode, String... words) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    String[] line =
        Stream.concat(Stream.of(words), Stream.of("--url", broker.broker().managementUri()))
            .toArray(String[]::new);
    assertThat(Leveret.commandLine().setOut(out).setErr(out).execute(line))
        .as(text::toString)
        .isEqualTo(exitCode);
    return text.toString();
  }

  @Test
  void messagesArePublishedShownAndMoved() throws Exception {
    broker.channel().queueDeclare("a", true, false, false, null);
    broker.channel().queueDeclare("b", true, false, false, null);
    run(0, "publish", "a", "red \u001b[31m é", "-H", "k=v");
    run(3, "publish", "nowhere", "x");

    assertThat(run(0, "peek", "a")).contains("red \\x1b[31m é");
    assertThat(run(3, "replay", "a")).contains("Moved: 0");
    assertThat(run(0, "replay", "a", "--to", "b")).contains("Moved: 1");
    assertThat(run(0, "peek", "b", "--json")).contains("\\u00e9", "\"k\":\"v\"");
    assertThat(run(0, "list", "queues")).containsPattern("b +classic +1 ");
    assertThat(run(0, "status")).contains("Messages ready: 1.");
  }

  @Test
  void definitionsAreImportedChangedAndExported(@TempDir Path folder) throws Exception {
    assertThat(run(3, "import", "src/test/resources/definitions/rabbitmq-3.10.8.json"))
        .contains("Not supported: policies[0] 'ha'");
    run(0, "vhosts", "set", "test");
    run(0, "users", "set", "anna", "--tags", "monitoring");
    run(0, "permissions", "set", "-V", "test", "anna", "^c", "^w", "^r");
    run(0, "policies", "set", "-V", "test", "short", "^tmp", "{\"expires\":60000}");
    run(0, "export", folder.resolve("out.json").toString());

    assertThat(run(0, "users", "list")).containsPattern("anna +\\[monitoring]");
    assertThat(folder.resolve("out.json")).content().contains("\"^w\"", "\"expires\":60000");
  }

  @Test
  void shovelsAreSetListedAndDeleted() {
    String definition =
        "{'src-uri':'amqp://guest:guest@','src-queue':'a','dest-uri':'amqp://','dest-queue':'b'}";
    run(0, "shovels", "set", "a to b", definition.replace('\'', '"'));
    run(0, "shovels", "restart", "a to b");

    assertThat(run(0, "shovels", "list")).containsPattern("a to b +amqp:// +amqp:// ");
    run(0, "shovels", "delete", "a to b");
    assertThat(run(0, "shovels", "list")).doesNotContain("a to b");
    run(0, "list", "bridges");
  }

  @Test
  void eachKindOfFailureHasItsExitCode() {
    assertThat(run(0, "users", "set", "--help")).contains("--new-password", "Exit codes");
    assertThat(run(0, "peek", "--help")).contains("--search");
    assertThat(run(1, "peek", "missing")).contains("no queue 'missing'");
    run(2, "list", "carrots");
    assertThat(run(2, "export", "--vhost", "")).doesNotContain("password_hash");
    broker.stop();
    assertThat(run(4, "status")).contains("Cannot reach");
  }
}
