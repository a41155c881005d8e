package io.leveret.broker.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SalvageCommandTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  @TempDir Path scratch;
  private final StringWriter output = new StringWriter();

  @Test
  void aBrokerThatRefusesAFolderOpensWhatIsSalvagedFromIt() throws Exception {
    Channel channel = broker.channel();
    Amqp.declare(channel, "q");
    channel.confirmSelect();
    Amqp.send(channel, "q", "first", "second", "third");
    channel.waitForConfirmsOrDie();
    broker.stop();
    Path segment = broker.folder().resolve("journal-0000000001.seg");
    String damaged = Files.readString(segment, ISO_8859_1).replace("second", "sec0nd");
    Files.writeString(segment, damaged, ISO_8859_1);
    assertThatThrownBy(broker::start).hasMessageContainingAll(segment.toString(), "salvage");

    assertThat(run("salvage", broker.folder(), scratch.resolve("new"))).isEqualTo(3);

    assertThat(output.toString())
        .contains("journal-0000000001.seg", "are lost", "Messages in the journal: 2.");
    assertThat(Files.readString(segment, ISO_8859_1)).isEqualTo(damaged);
    broker.with("data.dir", scratch.resolve("new").toString()).start();
    assertThat(Amqp.drain(broker.channel(), "q")).containsExactly("first", "third");
    broker.stop();
  }

  @Test
  void foldersThatItMustNotUseAreRefusedByName() throws IOException {
    assertRefused(broker.folder(), scratch.resolve("new"), "locked by a broker");
    broker.stop();
    assertRefused(scratch.resolve("absent"), scratch.resolve("new"), "absent is not a folder");
    assertRefused(scratch, broker.folder().resolve("new"), "holds no journal");
    assertRefused(broker.folder(), broker.folder().resolve("new"), "must lie outside");
    assertThat(scratch).isEmptyDirectory();
    Files.createFile(scratch.resolve("precious"));
    assertRefused(broker.folder(), scratch, "is not empty");
  }

  @Test
  void theHelpNamesTheCommandAndTheSettings() {
    assertThat(run("--help")).isZero();
    assertThat(output.toString()).contains("salvage", "LEVERET_MEMORY_BUDGET=25%");
    assertThat(run("salvage", "only-one")).isEqualTo(2);
  }

  private void assertRefused(Path from, Path to, String why) {
    assertThat(run("salvage", from, to)).isEqualTo(1);
    assertThat(output.toString()).contains(why);
  }

  private int run(Object... arguments) {
    PrintWriter writer = new PrintWriter(output, true);
    return Leveret.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
  }
}
