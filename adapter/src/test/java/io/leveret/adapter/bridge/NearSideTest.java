package io.leveret.adapter.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.adapter.backend.Backend;
import io.leveret.broker.Broker;
import io.leveret.jms.message.AllowedClasses;
import io.leveret.jms.xa.ResourceManager;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NearSideTest {
  @Test
  void onlyTheBranchesThatTheServerDecidesAreAmongTheAdaptersOwn(@TempDir Path data)
      throws Exception {
    BridgeSpec spec = BridgeFile.parse("b.factory = f\nb.from = queue:far\nb.to = near").get(0);
    try (Broker broker =
        Broker.start(Map.of("data.dir", "" + data, "amqp.port", "0", "management.port", "0"))) {
      Backend backend =
          new Backend(
              broker.connector(), "/", any -> false, new ResourceManager(), AllowedClasses.DEFAULT);
      NearSide near = new NearSide(backend, "");

      try (End ofTheServer = near.open(spec, true);
          End ofTheBridge = near.open(spec, false)) {
        assertThat(ofTheServer.resource().isSameRM(backend.recoveryResource())).isTrue();
        assertThat(ofTheBridge.resource().isSameRM(backend.recoveryResource())).isFalse();
      }
    }
  }
}
