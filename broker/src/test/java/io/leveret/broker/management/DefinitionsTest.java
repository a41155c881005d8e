package io.leveret.broker.management;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.Broker;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.Transaction;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestBroker;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionsTest {
  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Http http = new Http(broker);

  private static Path export(String version) {
    return Path.of("src/test/resources/definitions/rabbitmq-" + version + ".json");
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.10.8", "4.2.5"})
  void aRealExportLoadsWithItsUsersAsWindowsSavesIt(String version) throws Exception {
    String saved = "\uFEFF" + Files.readString(export(version)).replace("],", "],\r\n") + "\r\n";
    String answer = http.send("POST /api/definitions", saved.getBytes(UTF_8)).body();
    broker.restart();

    assertThat(answer).contains("internal_cluster_id");
    assertThat(answer.contains("mirrored queues are gone")).isEqualTo(version.startsWith("3"));
    Http anna = new Http(broker, "anna:s3cret");
    assertThat(anna.get("/api/queues/shop/eu").at("effective_policy_definition.max-length"))
        .isEqualTo(500L);
    assertThat(anna.get("/api/queues/shop/log").text("type")).isEqualTo("stream");
    assertThat(
            anna.ok("POST /api/exchanges/shop/orders/trace", "{'routing_key':'eu.x'}")
                .words("queues"))
        .containsExactly("eu");

    String own = http.send("GET /api/definitions", "").body();
    http.ok("DELETE /api/vhosts/shop", "");
    assertThat(http.send("POST /api/definitions", own.getBytes(UTF_8)).statusCode()).isEqualTo(204);
    assertThat(http.send("GET /api/definitions", "").body()).isEqualTo(own);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'bindings':[{'vhost':'/','source':'nope','destination':'a','destination_type':'queue'}] | bindings[0] | no exchange 'nope'",
        "'exchanges':[{'vhost':'/','name':'x','type':'x-random'}] | exchanges[0] 'x' | unknown exchange type",
        "'policies':[{'vhost':'/','name':'p','pattern':'','definition':{'max-length':'ten'}}] | policies[0] 'p' | max-length",
        "'permissions':[{'vhost':'/','user':'guest','read':'('}] | permissions[0] | 'configure' is missing",
        "'users':[,] | line 1 | not valid JSON"
      })
  void aBadEntryIsNamedAndNothingIsImported(String section, String entry, String cause)
      throws Exception {
    String before = http.send("GET /api/definitions", "").body();
    HttpResponse<String> answer =
        http.send(
            "POST /api/definitions",
            "{'vhosts':[{'name':'new'}],'queues':[{'vhost':'/','name':'a'}]," + section + "}");

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).contains(entry, cause);
    assertThat(http.send("GET /api/definitions", "").body()).isEqualTo(before);
  }

  @Test
  void aFileWithUsersIsLoadedAtStartInPlaceOfGuest(@TempDir Path folder) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("d.json"), "{\"users\":[{\"name\":\"ops\",\"password\":\"pw\"}]}");
    Map<String, String> settings =
        Map.of(
            "amqp.port",
            "0",
            "management.port",
            "0",
            "data.dir",
            "" + folder.resolve("data"),
            "definitions.file",
            "" + file);
    try (Broker started = Broker.start(settings)) {
      assertThat(started.administration().accounts()).containsOnlyKeys("ops");
    }

    Files.writeString(file, "{\"queues\":[{\"name\":\"q\",\"vhost\":\"gone\"}]}");
    assertThatThrownBy(() -> Broker.start(settings))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("d.json", "queues[0] 'q'", "no vhost 'gone'");
  }

  @Test
  void aMirroringPolicyIsPointedToQuorumQueues() throws Exception {
    assertThat(
            http.send("PUT /api/policies/%2F/ha", "{'pattern':'','definition':{'ha-mode':'all'}}")
                .body())
        .contains("mirrored queues are gone", "quorum queues");
  }

  @Test
  void aVhostKeepsToItsLimitsButLetsItsOperatorIn() throws Exception {
    http.ok("PUT /api/vhost-limits/%2F/max-connections", "{'value':1}");
    http.ok("PUT /api/vhost-limits/%2F/max-queues", "{'value':1}");
    broker.connect();

    assertThatThrownBy(broker::connect).rootCause().hasMessageContaining("connection limit (1)");
    http.ok("PUT /api/queues/%2F/a", "");
    assertThat(http.send("PUT /api/queues/%2F/b", "").body()).contains("queue limit");
  }

  @Test
  void aDeletedVhostTakesItsPreparedBranchesAlongButForThoseWithWorkElsewhere() throws Exception {
    http.ok("PUT /api/vhosts/gone", "{}");
    http.ok("PUT /api/queues/gone/q", "{}");
    http.ok("PUT /api/queues/%2F/q", "{}");
    Local gone = new Local(broker.broker().connector().connect("gone"));
    gone.send("q", "taken");
    Transaction inside = gone.begin();
    gone.pull("q").drain();
    gone.send("q", "sent");
    inside.prepare(new BranchId(1, "aa", "01")).join();
    Transaction across = gone.begin();
    Local here = new Local(broker);
    here.session.enlist(across);
    here.send("q", "kept");
    across.prepare(new BranchId(1, "aa", "02")).join();

    http.ok("DELETE /api/vhosts/gone", "");
    assertThat(http.get("/api/transactions").list("items")).hasSize(1);
    broker.restart();

    assertThat(http.get("/api/transactions").list("items")).hasSize(1);
    http.ok("POST /api/transactions/1:aa:02/commit", "");
    assertThat(new Local(broker).pull("q").drain()).containsExactly("kept");
  }
}
