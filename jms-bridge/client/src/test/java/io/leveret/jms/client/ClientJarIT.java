package io.leveret.jms.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.Broker;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ClientJarIT {
  private static final String JAR = "target/leveret-jms-client.jar";

  @Test
  void theJarIsSmallAndHasNoneOfTheBrokersInsides() throws IOException {
    assertThat(new File(JAR).length()).isLessThan(1 << 20);
    try (ZipFile jar = new ZipFile(JAR)) {
      assertThat(jar.stream().map(ZipEntry::getName))
          .noneMatch(name -> name.matches(".*/(engine|store|netty|apache)/.*"));
    }
  }

  @Test
  @Timeout(60)
  void aProgramNeedsOnlyTheJarAndTheJmsApi(@TempDir Path folder) throws Exception {
    Path api = Path.of(Message.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Broker broker =
        Broker.start(
            Map.of("data.dir", folder.toString(), "amqp.port", "0", "management.port", "0"))) {
      Process program =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-cp",
                  String.join(File.pathSeparator, JAR, api.toString(), "target/test-classes"),
                  Program.class.getName(),
                  broker.amqpUri())
              .redirectErrorStream(true)
              .start();
      assertThat(new String(program.getInputStream().readAllBytes(), UTF_8)).endsWith("chosen");
      assertThat(program.waitFor()).isZero();
    }
  }

  static final class Program {
    public static void main(String[] args) {
      try (JMSContext jms = new RemoteConnectionFactory(args[0]).createContext()) {
        Queue queue = jms.createQueue("q");
        jms.createProducer().send(queue, "other").setProperty("a", "xy").send(queue, "chosen");
        String selector =
            "a LIKE 'x%' AND a IN ('xy') AND JMSPriority * 2 BETWEEN 1 AND 9.5 OR 'b' = 'c'";
        System.out.print(jms.createConsumer(queue, selector).receiveBody(String.class));
      }
    }
  }
}
