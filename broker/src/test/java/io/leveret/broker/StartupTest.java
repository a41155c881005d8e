package io.leveret.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.testing.Amqp;
import io.leveret.broker.testing.BrokerProcess;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class StartupTest {
  @RegisterExtension final TestBroker running = new TestBroker();
  @TempDir Path folder;

  @Test
  void listensOnLoopbackByDefault() {
    assertThat(running.broker().amqpAddress().getAddress().isLoopbackAddress()).isTrue();
  }

  @Test
  void aPortInUseIsNamedAndTheFolderIsLeftFree() {
    Map<String, String> taken =
        Map.of(
            "management.port",
            "0",
            "amqp.port",
            "" + running.port(),
            "data.dir",
            folder.toString());

    assertThatThrownBy(() -> Broker.start(taken))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("port " + running.port(), "in use", "LEVERET_AMQP_PORT");
    Broker.start(Map.of("management.port", "0", "amqp.port", "0", "data.dir", folder.toString()))
        .close();
  }

  @Test
  void aLockedFolderTurnsAwayBrokersInThisProcessAndThenStillThoseInOthers() throws Exception {
    assertThatThrownBy(
            () ->
                Broker.start(
                    Map.of(
                        "management.port",
                        "0",
                        "amqp.port",
                        "0",
                        "data.dir",
                        running.folder().toString())))
        .hasMessageContainingAll(
            running.folder().toString(), "locked by another broker", "LEVERET_DATA_DIR");

    try (BrokerProcess other = new BrokerProcess(running.folder())) {
      assertThat(other.exitCode()).isEqualTo(1);
      assertThat(other.output())
          .contains("locked by another broker", "LEVERET_DATA_DIR")
          .hasLineCount(1);
    }
  }

  @Test
  void aFileInPlaceOfTheFolderIsNamed() throws IOException {
    Path file = Files.createFile(folder.resolve("plain"));

    assertThatThrownBy(
            () ->
                Broker.start(
                    Map.of("management.port", "0", "amqp.port", "0", "data.dir", file.toString())))
        .hasMessageContainingAll("Cannot use the data folder " + file, "LEVERET_DATA_DIR");
  }

  @Test
  void stoppingLeavesNoThreadAndKeepsTheCallersInterrupt() throws Exception {
    Channel channel = running.channel();
    Amqp.declare(channel, "q");
    Amqp.send(channel, "q", "kept");
    assertThat(channel.messageCount("q")).isEqualTo(1);

    Thread.currentThread().interrupt();
    running.broker().close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("leveret"));
    running.restart();
    assertThat(running.channel().basicGet("q", true).getEnvelope().isRedeliver()).isFalse();
  }
}
