import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/** Runs Artemis in a folder and on a port, with the settings that `artemis create` would choose. */
public final class ArtemisServer {
  private static final int SYNCS = 250;

  public static void main(String[] args) throws Exception {
    int syncNs = syncTimeNs(Path.of(args[0], "probe"));
    System.out.println("A sync takes " + syncNs + " ns");
    Configuration config =
        new ConfigurationImpl()
            .setSecurityEnabled(false)
            .setJournalBufferTimeout_AIO(syncNs)
            .setJournalBufferTimeout_NIO(syncNs)
            .setJournalPoolFiles(10)
            .setMaxDiskUsage(100)
            .addAddressSetting("#", new AddressSettings())
            .addAcceptorConfiguration(
                "core",
                "tcp://127.0.0.1:%s?protocols=CORE;tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576"
                    .formatted(args[1]));
    config.setBrokerInstance(new File(args[0]));
    new EmbeddedActiveMQ().setConfiguration(config).start();
    Thread.currentThread().join();
  }

  /** Artemis gathers writes for as long as one sync takes. Untuned, it would wait for 3 ms. */
  private static int syncTimeNs(Path probe) throws IOException {
    long best = Long.MAX_VALUE;
    try (FileChannel file = FileChannel.open(Files.write(probe, new byte[SYNCS << 12]), WRITE)) {
      for (int round = 0; round < 5; round++) {
        long start = System.nanoTime();
        for (long block = 0; block < SYNCS; block++) {
          file.write(ByteBuffer.allocate(1 << 12), block << 12);
          file.force(false);
        }
        best = Math.min(best, (System.nanoTime() - start) / SYNCS);
      }
    }
    return (int) best;
  }
}
