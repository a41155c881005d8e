package io.leveret.ee8;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.jms.ConnectionFactory;
import javax.jms.JMSContext;
import javax.jms.Message;
import javax.jms.Queue;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The javax client talks to a javax MDB, in the server that {@code server-config/run} starts. */
@EnabledIfSystemProperty(named = "it.server", matches = "payara-micro-5")
class PayaraMicro5IT {
  private Process server;

  @AfterEach
  void stop() {
    if (server != null) {
      server.destroy();
      server.onExit().join();
    }
  }

  @Test
  @Timeout(400)
  @SuppressWarnings("BanJNDI")
  void anMdbConsumesAndItsAnswerGoesOutOnlyIfItCommits() throws Exception {
    Properties jndi = new Properties();
    jndi.put(Context.INITIAL_CONTEXT_FACTORY, "io.leveret.jms.client.LeveretInitialContextFactory");
    jndi.put(Context.PROVIDER_URL, start());
    Context names = new InitialContext(jndi);
    Queue requests = (Queue) names.lookup("dynamicQueues/requests");

    try (JMSContext jms = ((ConnectionFactory) names.lookup("ConnectionFactory")).createContext()) {
      Queue answers = jms.createTemporaryQueue();
      jms.createProducer().setJMSReplyTo(answers).send(requests, "poison");
      Message dead = jms.createConsumer(jms.createQueue("DLQ")).receive(60_000);
      jms.createProducer().setJMSReplyTo(answers).send(requests, "hello");

      assertThat(dead.getStringProperty("x-exception"))
          .isEqualTo("java.lang.IllegalArgumentException: it is poison");
      assertThat(jms.createConsumer(answers).receiveBody(String.class, 60_000))
          .isEqualTo("echo hello");
      assertThat(jms.getMetaData().getJMSVersion()).isEqualTo("2.0");
    }
  }

  /** Returns the broker's address. */
  private String start() throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "server");
    Path log = folder.resolve("log");
    ProcessBuilder run =
        new ProcessBuilder("../server-config/run", "payara-micro", war(folder).toString());
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      run.environment()
          .putAll(
              Map.of(
                  "SERVER_VERSION", "5.2022.5",
                  "SERVER_HTTP_PORT", "" + free.getLocalPort(),
                  "JAVA_HOME", System.getProperty("java.home"),
                  "JAVA_OPTS", "-Xmx512m -XX:TieredStopAtLevel=1",
                  "LEVERET_AMQP_PORT", "0",
                  "LEVERET_MANAGEMENT_PORT", "0",
                  "LEVERET_DATA_DIR", folder.resolve("data").toString()));
    }
    server = run.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    await()
        .atMost(Duration.ofMinutes(4))
        .until(() -> Files.readString(log, ISO_8859_1).contains("\n  PID ") || !server.isAlive());
    assertThat(server.isAlive()).as("The server runs. Its log is %s", log).isTrue();
    return Files.readString(log, ISO_8859_1).replaceFirst("(?s).*\n  AMQP +(\\S+).*", "$1");
  }

  private static Path war(Path folder) throws IOException {
    Path war = folder.resolve("echo.war");
    String bean = EchoBean.class.getName().replace('.', '/') + ".class";
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(war))) {
      zip.putNextEntry(new ZipEntry("WEB-INF/beans.xml"));
      zip.putNextEntry(new ZipEntry("WEB-INF/classes/" + bean));
      Files.copy(Path.of("target/test-classes", bean), zip);
    }
    return war;
  }
}
