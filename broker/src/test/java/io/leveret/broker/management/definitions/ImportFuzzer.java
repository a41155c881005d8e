package io.leveret.broker.management.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** Reads definitions files, with their JSON, policies and shovels, and applies none. */
public final class ImportFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "{'vhosts':[{'name':'v','metadata':{'tags':['t'],'default_queue_type':'quorum'}}],'users':[{'name':'u','password_hash':'kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30+P6tENUV2POR','tags':'a,b','limits':{}}],'permissions':[{'user':'u','vhost':'v','configure':'^a','write':'.*','read':''}],'topic_permissions':[{'user':'u','vhost':'v','exchange':'x','write':'^{username}','read':''}],'policies':[{'vhost':'v','name':'p','pattern':'q','priority':1,'definition':{'max-length':5,'ha-mode':'all'}}],'exchanges':[{'vhost':'v','name':'x','type':'topic'}],'queues':[{'vhost':'v','name':'q','arguments':{'x-message-ttl':1}}],'bindings':[{'vhost':'v','source':'x','destination':'q','destination_type':'queue','routing_key':'a.#'}],'parameters':[{'vhost':'v','component':'vhost-limits','value':[['max-queues',9]]}]}",
          "{'parameters':[{'vhost':'/','name':'s','component':'shovel','value':{'src-uri':['amqps://u:s3c@h.invalid:1/v?heartbeat=5&verify=verify_peer','amqp://u:s3c@/%2F'],'src-exchange':'x','src-exchange-key':'#','dest-uri':'amqp://','dest-queue':'q','dest-queue-args':{'x-max-length':1},'delete-after':7,'reconnect-delay':1,'prefetch-count':0,'add-forward-headers':true,'publish-properties':{'priority':1,'timestamp':5,'expiration':'9'}}},{'vhost':'/','name':'o','component':'operator_policy','value':{'pattern':'','definition':{'expires':1.5e3}}}]}");

  private ImportFuzzer() {}

  public static void fuzzerTestOneInput(byte[] data) {
    byte[] quoted = new String(data, UTF_8).replace('\'', '"').getBytes(UTF_8);
    for (byte[] file : List.of(data, quoted)) {
      try {
        new Import(file, data.length % 2 == 0 ? null : "/").hasUsers();
      } catch (IllegalArgumentException refused) {
        assertThat(refused).hasMessageMatching("(?s).{5,}");
      }
    }
  }
}
