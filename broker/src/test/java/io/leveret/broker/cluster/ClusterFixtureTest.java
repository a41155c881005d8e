package io.leveret.broker.cluster;

import static io.leveret.broker.testing.Amqp.consume;
import static io.leveret.broker.testing.Amqp.drain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.ReplyCode;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Every later version must open this folder: a killed node's, the last member of its cluster, whose
 * log is ahead of its journal. Never regenerate it: a new format gets another.
 */
class ClusterFixtureTest {
  private static final Path FORMAT_1 = Path.of("src/test/resources/data-format-1-cluster");

  @RegisterExtension final TestCluster cluster = new TestCluster();

  @Test
  void itsLogIsAppliedOnTopOfItsJournal() throws Exception {
    try (Stream<Path> files = Files.walk(FORMAT_1)) {
      for (Path file : files.toList()) {
        Files.copy(file, cluster.folder("a").resolve(FORMAT_1.relativize(file)));
      }
    }
    cluster.start("a");
    cluster.awaitVoters("a");
    Local local = cluster.local("a");
    local.connection.prepared().join().get(new BranchId(1, "01", "02")).commit().join();

    Channel channel = cluster.channel("a");
    assertThat(drain(channel, "q"))
        .containsExactly("applied", "only in the log", "x".repeat((1 << 20) + 1), "prepared");
    channel.basicQos(10);
    assertThat(consume(channel, "s", Map.of("x-stream-offset", "first")).next(2))
        .containsExactly("applied", "only in the log");
    channel.exchangeDeclare("transient", "fanout");
    channel.queueDeclare("plain", false, false, false, null);
    channel.basicPublish("transient", "", null, "still bound".getBytes(UTF_8));
    assertThat(drain(channel, "plain")).containsExactly("not persistent", "still bound");
    for (String gone : List.of("deleted", "exclusive", "auto-delete")) {
      await()
          .until(
              () ->
                  local
                      .session
                      .inspectQueue(gone)
                      .handle(
                          (info, refusal) ->
                              refusal != null
                                  && BrokerException.from(refusal).code() == ReplyCode.NOT_FOUND)
                      .join());
    }
  }
}
