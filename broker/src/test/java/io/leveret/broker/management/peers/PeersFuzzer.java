package io.leveret.broker.management.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.Broker;
import io.leveret.broker.access.Account;
import io.leveret.broker.cluster.Cluster;
import io.leveret.broker.management.http.Call;
import io.leveret.broker.management.http.Head;
import io.leveret.broker.management.http.HttpError;
import io.leveret.broker.management.http.Response;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.testing.TestCluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * Puts bytes in the place of a node's questions, a line each, and of the leader's answer. Each must
 * be taken or refused, and none may hold up the switchboard.
 */
public final class PeersFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "\1"
              + "visit001"
              + "\0\0\0\3GET\0\0\0\1/\0\0\0\1\0\0\0\1k\0\0\0\1v\0\0\0\4\177\0\0\1\n\3visit001\0\0\0\1x\1\n\4visit001\0\0\0\1\n\5visit001\1",
          "\2visit002\n\4visit002\0\0\0\0\n\3visit002\0\0\0\0\1\n\4visit002\177\0\0\0",
          "\0\0\0\1\0\0\0\0\0\0\0\0\2\0\0\0\2ok",
          "\0\0\0\1\0\0\0\0\0\177\177\177\177\0\0\0\0");
  private static final List<Question> QUESTIONS = List.of(Question.values());
  private static Path folder;
  private static Broker broker;
  private static Switchboard asked;
  private static Leader leader;

  private PeersFuzzer() {}

  public static void fuzzerInitialize() throws IOException {
    folder = Files.createTempDirectory("leveret-fuzz");
    broker =
        Broker.start(
            Map.of(
                "amqp.port",
                "0",
                "management.port",
                "0",
                "data.dir",
                "" + folder,
                "node.name",
                "a",
                "cluster.nodes",
                "a=" + TestCluster.freeAddress(),
                "cluster.secret",
                TestCluster.SECRET));
    await().atMost(Duration.ofMinutes(1)).until(broker::isReady);
    Cluster cluster = (Cluster) broker.cluster().orElseThrow();
    asked = new Switchboard(cluster);
    Visits.Host host = new Echo();
    Visits.serve(asked, () -> Optional.of(host));
    leader = new Leader(new Switchboard(cluster));
  }

  public static void fuzzerTestOneInput(byte[] data) throws Exception {
    for (String line : new String(data, StandardCharsets.ISO_8859_1).split("\n", 8)) {
      if (!line.isEmpty()) {
        Question question = QUESTIONS.get(line.charAt(0) % QUESTIONS.size());
        byte[] details = line.substring(1).getBytes(StandardCharsets.ISO_8859_1);
        expectAnswer(asked.ask("a", question, out -> out.putRaw(details)));
      }
    }
    Iterator<byte[]> answers = List.of(new byte[4], data, data, data).iterator();
    for (Question question : Question.values()) {
      leader.switchboard.serve(
          question,
          (from, in) ->
              completedFuture(
                  new Encoder().putRaw(answers.hasNext() ? answers.next() : new byte[0])));
    }
    expectAnswer(new Forwarded(leader, Question.OPEN, out -> {}, false).run(new byte[0]));
  }

  public static void fuzzerTearDown() throws IOException {
    asked.close();
    leader.switchboard.close();
    broker.close();
    TestCluster.delete(folder);
  }

  private static void expectAnswer(CompletableFuture<?> answer) throws Exception {
    try {
      answer.get(1, TimeUnit.MINUTES);
    } catch (ExecutionException refused) {
      assertThat(HttpError.from(refused.getCause()).status()).isNotEqualTo(500);
    }
  }

  private record Echo() implements Visits.Host, Call {
    @Override
    public CompletableFuture<Account> identify(Head head) {
      return completedFuture(Fields.getAccount(new Decoder(head.uri().getBytes(UTF_8))));
    }

    @Override
    public Call begin(Head head) {
      return this;
    }

    @Override
    public Call beginImport() {
      return this;
    }

    @Override
    public CompletableFuture<Integer> admit() {
      return completedFuture(100);
    }

    @Override
    public CompletableFuture<Response> run(byte[] body) {
      return completedFuture(
          Response.of(200, "text/plain", body).withReceipt(sent -> completedFuture(null)));
    }

    @Override
    public void abandon() {}
  }
}
