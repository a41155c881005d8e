package io.leveret.broker.shovel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.management.json.Json;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.util.List;

/** Reads shovel definitions, and runs none. What is accepted must show no login. */
public final class ShovelFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "{'src-uri':['amqps://u:s3c@h.invalid:1/v?heartbeat=5&verify=verify_peer','amqp://u:s3c@/%2F'],'src-exchange':'x','src-exchange-key':'#','dest-uri':'amqp://','dest-queue':'q','dest-queue-args':{'x-max-length':1},'delete-after':7,'reconnect-delay':1,'prefetch-count':0,'add-forward-headers':true,'publish-properties':{'priority':1,'timestamp':5,'expiration':'9'}}",
          "{'src-uri':'amqp://','src-queue':'a','dest-uri':'amqp://u:p@[::1]/v','run-as':'u'}");

  private ShovelFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    FieldTable definition;
    ShovelSpec spec;
    try {
      byte[] json = new String(data, UTF_8).replace('\'', '"').getBytes(UTF_8);
      definition = Json.parseObject(json, 1_000).toTable();
      spec = new ShovelSpec("/", "s", definition);
    } catch (IllegalArgumentException refused) {
      return;
    }
    spec.rewriter.apply(new Message(Address.of("x", "k"), MessageProperties.EMPTY, data));
    FieldTable shown = ShovelSpec.withoutLogins(definition);
    for (String key : List.of("src-uri", "dest-uri")) {
      assertThat(spec.describe().get(key) + shown.get(key)).doesNotContain("@");
    }
  }
}
