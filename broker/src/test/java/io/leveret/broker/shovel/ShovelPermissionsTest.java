package io.leveret.broker.shovel;

import static io.leveret.broker.testing.Accounts.user;
import static io.leveret.broker.testing.Amqp.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.admin.Edit;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.testing.Http;
import io.leveret.broker.testing.TestBroker;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(180)
class ShovelPermissionsTest {
  private static final String PARAMETER = "/api/parameters/shovel/%2F/s";

  @RegisterExtension final TestBroker broker = new TestBroker();
  private final Http admin = new Http(broker);
  private final Http pat = new Http(broker, "pat:pat");

  @BeforeEach
  void addAPolicymaker() {
    apply(
        user("pat", "policymaker"),
        new Edit.PutPermissions("pat", "/", "^pat", "^pat|default", "^pat"));
  }

  @Test
  void aPolicymakerIsRefusedWhatItCouldNotDoOverAmqp() throws Exception {
    String own = "amqp://127.0.0.1:" + broker.port();
    String from = "'src-queue':'pat.a','src-uri':'%s'";
    Map<String, String> refusals =
        Map.of(
            "'src-uri':'amqp://','src-queue':'bank'",
            "read access to queue 'bank'",
            "'src-uri':'amqp://','src-exchange':'amq.topic'",
            "read access to exchange",
            from.formatted("amqp://") + ",'dest-exchange':'amq.topic'",
            "write access to exchange",
            from.formatted(own),
            "as guest",
            from.formatted(own.replace("//", "//%67uest:guest@")),
            "as guest",
            from.formatted("amqp://:guest@"),
            "as guest",
            from.formatted(own.replace("//", "//pat:pat@") + "?auth_mechanism=%65xternal"),
            "certificate",
            from.formatted(own + "?auth_mechanism=external," + own.replace("//", "//pat:pat@")),
            "JSON list");
    for (var refusal : refusals.entrySet()) {
      assertThat(pat.send("PUT " + PARAMETER, body(refusal.getKey())).body())
          .contains(refusal.getValue());
    }
    assertThat(pat.status("POST /api/definitions")).isEqualTo(401);
    assertThat(pat.status("POST /api/definitions/%2F")).isEqualTo(401);
    assertThat(admin.status("GET " + PARAMETER)).isEqualTo(404);
  }

  @Test
  void itsShovelHasItsPermissionsAsTheyAreNowAlsoAfterAnExportAndImport() throws Exception {
    pat.ok(
        "PUT " + PARAMETER,
        body("'src-uri':'amqp://','src-queue':'pat.a','dest-queue':'bank','run-as':'guest'"));
    awaitReason("configure access to queue 'bank' in vhost '/' refused for user 'pat'");

    pat.ok(
        "PUT " + PARAMETER, body("'src-uri':'amqp://','src-queue':'pat.a','dest-queue':'pat.b'"));
    String exported = admin.get("/api/definitions/%2F").toString();
    admin.ok("DELETE " + PARAMETER, "");
    admin.ok("POST /api/definitions/%2F", exported);
    broker.restart();
    send(broker.channel(), "pat.a", "own");
    await().atMost(Duration.ofMinutes(1)).until(() -> status().number("forwarded") == 1);

    apply(new Edit.PutPermissions("pat", "/", "", "", ""));
    awaitReason("read access to queue 'pat.a'");
    apply(new Edit.DeleteUser("pat"));
    admin.ok("DELETE /api/shovels/vhost/%2F/s/restart", "");
    awaitReason("user 'pat' is deleted");
  }

  @Test
  void aPolicymakerReadsTheLoginsOfItsOwnShovelsOnly() throws Exception {
    String definition = body("'src-uri':['amqp://pat:s3cret@'],'src-queue':'a'");
    admin.ok("PUT " + PARAMETER, definition);
    assertThat(pat.get("/api/parameters").toString()).contains("amqp://").doesNotContain("s3cret");
    assertThat(admin.get(PARAMETER).toString()).contains("s3cret");

    pat.ok("PUT " + PARAMETER, definition);
    assertThat(pat.get(PARAMETER).toString()).contains("s3cret");
  }

  private static String body(String fields) {
    return "{'value':{'dest-uri':'amqp://'," + fields + "}}";
  }

  private JsonObject status() throws Exception {
    return admin.get("/api/shovels/vhost/%2F/s");
  }

  private void awaitReason(String words) {
    await().atMost(Duration.ofMinutes(1)).until(() -> status().text("reason", "").contains(words));
  }

  private void apply(Edit... edits) {
    broker.broker().administration().apply(edits).join();
  }
}
