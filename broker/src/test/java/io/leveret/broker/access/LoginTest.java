package io.leveret.broker.access;

import static io.leveret.broker.testing.Accounts.allowAll;
import static io.leveret.broker.testing.Accounts.login;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.LongString;
import com.rabbitmq.client.SaslMechanism;
import com.rabbitmq.client.impl.LongStringHelper;
import io.leveret.broker.Broker;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.settings.StartupException;
import io.leveret.broker.testing.BrokerProcess;
import io.leveret.broker.testing.TestBroker;
import java.io.DataInputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoginTest {
  @RegisterExtension final TestBroker broker = new TestBroker();

  @Test
  void aSlowHashIsVerifiedAfterARestartAndAChangedPasswordStopsWorking() throws Exception {
    put(PasswordHash.of("grüß dich"));
    broker.restart();

    assertAdmitted(login(broker, "shop", "grüß dich", "/"));
    assertRefused(login(broker, "shop", "gruss dich", "/"));

    put(PasswordHash.of("another"));
    assertRefused(login(broker, "shop", "grüß dich", "/"));
    assertAdmitted(login(broker, "shop", "another", "/"));
  }

  @ParameterizedTest
  @CsvSource({
    "sha256, kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30+P6tENUV2POR",
    "sha512, kI3GChuNuIYf8lRbCCxZjgjKwsY19ns6+uFO0zcXRBGA/XGJPYD8OWMy7EB8TaOmAzjP2azv84GbINYwX2cDWb4DHnc=",
    "md5, kI3GChNpte2FApYFXScl+0dIluk=",
  })
  void rabbitMqsHashesVerifyAndExportUnchanged(String digest, String encoded) throws Exception {
    put(PasswordHash.imported("rabbit_password_hashing_" + digest, encoded));
    broker.restart();

    assertAdmitted(login(broker, "shop", "test12", "/"));
    assertRefused(login(broker, "shop", "test13", "/"));
    assertThat(broker.broker().administration().accounts().get("shop").user().password().encoded())
        .isEqualTo(encoded);
  }

  @Test
  void unknownAndPasswordlessUsersGetTheSameRefusal() {
    put(PasswordHash.NONE);

    assertRefused(login(broker, "nobody", "guest", "/"));
    assertRefused(login(broker, "shop", "", "/"));
    assertRefused(login(broker, "shop", "anything", "/"));
    assertThatThrownBy(() -> broker.broker().connector().connect("/", "nobody", "guest"))
        .hasMessageStartingWith("ACCESS_REFUSED - Login was refused");
  }

  @Test
  void aClientThatSendsItsWholeHandshakeAtOnceWaitsForItsHash() throws Exception {
    put(PasswordHash.of("slow"));
    broker.restart();
    Encoder opening = new Encoder().putRaw(new byte[] {'A', 'M', 'Q', 'P', 0, 0, 9, 1});
    for (Encoder method :
        List.of(
            connectionMethod(11)
                .putTable(FieldTable.EMPTY)
                .putShortString("PLAIN")
                .putLongString("\0shop\0slow")
                .putShortString("en_US"),
            connectionMethod(31).putShort(0).putInt(0).putShort(0),
            connectionMethod(40).putShortString("/").putShortString("").putByte(0))) {
      opening.putByte(1).putShort(0).putLongBytes(method.toBytes()).putByte(0xCE);
    }

    try (Socket socket = new Socket(broker.broker().amqpAddress().getAddress(), broker.port())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(opening.toBytes());
      DataInputStream in = new DataInputStream(socket.getInputStream());
      for (int startTuneOpenOk : List.of(10, 30, 41)) {
        in.skipNBytes(3);
        byte[] payload = in.readNBytes(in.readInt() + 1);
        assertThat((int) payload[3]).isEqualTo(startTuneOpenOk);
      }
    }
  }

  @Test
  void amqplainLogsInToo() throws Exception {
    ConnectionFactory factory = login(broker, "guest", "guest", "/");
    factory.setSaslConfig(
        offered ->
            new SaslMechanism() {
              @Override
              public String getName() {
                return "AMQPLAIN";
              }

              @Override
              public LongString handleChallenge(LongString none, String user, String password) {
                return LongStringHelper.asLongString(
                    FieldTable.of(Map.of("LOGIN", user, "PASSWORD", password)).encoded());
              }
            });
    assertAdmitted(factory);

    factory.setPassword("wrong");
    assertThatThrownBy(factory::newConnection).hasMessageContaining("mechanism AMQPLAIN.");
  }

  @Test
  void theFirstUserComesFromTheSettingsAndItsPasswordIsWrittenNowhere(@TempDir Path folder)
      throws Exception {
    try (BrokerProcess process =
        new BrokerProcess(
            folder, "-Dleveret.default.user=admin", "-Dleveret.default.password=open-sesame")) {
      ConnectionFactory factory = TestBroker.factory(process.port());
      factory.setHandshakeTimeout(60_000);
      assertRefused(factory);
      factory.setUsername("open-sesame");
      assertRefused(factory);
      factory.setUsername("admin");
      factory.setPassword("open-sesame!");
      assertRefused(factory);
      factory.setPassword("open-sesame");
      assertAdmitted(factory);
      process.stop();
      process.exitCode();

      assertThat(process.output()).contains("'admin'").doesNotContain("sesame");
    }
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains("sesame"))
            .isFalse();
      }
    }
  }

  @Test
  void aFirstUserOtherThanGuestNeedsAPassword(@TempDir Path folder) {
    assertThatThrownBy(
            () ->
                Broker.start(
                    Map.of(
                        "management.port",
                        "0",
                        "amqp.port",
                        "0",
                        "data.dir",
                        folder.toString(),
                        "default.user",
                        "admin")))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("LEVERET_DEFAULT_PASSWORD", "needs a password");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void theJournalIsItsOwnersAloneInAFolderThatOthersMayRead() throws Exception {
    try (Stream<Path> files = Files.list(broker.folder())) {
      assertThat(files.filter(file -> file.toString().endsWith(".seg")))
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                      .isEqualTo("rw-------"));
    }
  }

  private static Encoder connectionMethod(int id) {
    return new Encoder().putShort(10).putShort(id);
  }

  private void put(PasswordHash password) {
    broker
        .broker()
        .administration()
        .apply(new Edit.PutUser(new User("shop", password, List.of())), allowAll("shop", "/"))
        .join();
  }

  private static void assertAdmitted(ConnectionFactory factory) throws Exception {
    try (Connection connection = factory.newConnection()) {
      assertThat(connection.createChannel().queueDeclare().getQueue()).startsWith("amq.gen-");
    }
  }

  private static void assertRefused(ConnectionFactory factory) {
    assertThatThrownBy(factory::newConnection)
        .isInstanceOf(AuthenticationFailureException.class)
        .hasMessage(
            "ACCESS_REFUSED - Login was refused using authentication mechanism PLAIN. For details see the broker logfile.");
  }
}
