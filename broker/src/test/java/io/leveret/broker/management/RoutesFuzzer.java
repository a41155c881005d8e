package io.leveret.broker.management;

import static io.leveret.broker.testing.Accounts.allowAll;
import static io.leveret.broker.testing.Accounts.user;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.Broker;
import io.leveret.broker.admin.Edit;
import io.leveret.broker.testing.TestCluster;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Sends a broker of its own a request: a method and a path, and on the next line a body. Each must
 * get an answer, and none an internal error.
 */
public final class RoutesFuzzer {
  public static final List<String> SEEDS =
      List.of(
          "PUT /api/queues/%2F/q\n{'durable':true,'arguments':{'x-max-length':5,'x-dead-letter-exchange':'','x-max-priority':3}}",
          "PUT /api/exchanges/%2F/x\n{'type':'x-delayed-message','arguments':{'x-delayed-type':'topic'}}",
          "POST /api/bindings/%2F/e/amq.headers/q/q\n{'routing_key':'a.#','arguments':{'x-match':'any','k':[1,2.5]}}",
          "POST /api/exchanges/%2F/amq.default/publish\n{'routing_key':'q','payload':'aGk=','payload_encoding':'base64','properties':{'priority':1,'timestamp':9,'expiration':'99999','headers':{'CC':['q'],'x-death':[{'queue':'q'}]}}}",
          "POST /api/exchanges/%2F/x/trace\n{'routing_key':'a.b','properties':{'headers':{'x-delay':5}}}",
          "GET /api/queues/%2F/q/messages?count=2&offset=0&truncate=1&search=h&selector=k%3D1",
          "POST /api/queues/%2F/q/get\n{'count':1,'ackmode':'reject_requeue_true','encoding':'auto','truncate':1}",
          "POST /api/queues/%2F/q/replay\n{'ids':['1-2'],'count':3}",
          "GET /api/queues?page=1&page_size=2&name=%5Eq&use_regex=true&sort=arguments.x&sort_reverse=true&columns=name,a.b",
          "PUT /api/policies/%2F/p\n{'pattern':'^q','apply-to':'all','priority':1,'definition':{'message-ttl':9999,'max-age':'1D','overflow':'drop-head','alternate-exchange':'x'}}",
          "PUT /api/vhost-limits/%2F/max-queues\n{'value':50}",
          "DELETE /api/bindings/%2F/e/amq.headers/q/q/a.%2523",
          "GET /api/health/checks/port-listener/1",
          "GET /console/app.js",
          "GET /metrics/per-object",
          "POST /api/definitions\n{'vhosts':[{'name':'v','metadata':{'tags':['t'],'default_queue_type':'quorum'}}],'users':[{'name':'u','password_hash':'kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30+P6tENUV2POR','tags':'a,b','limits':{}}],'permissions':[{'user':'u','vhost':'v','configure':'^a','write':'.*','read':''}],'topic_permissions':[{'user':'u','vhost':'v','exchange':'x','write':'^{username}','read':''}],'policies':[{'vhost':'v','name':'p','pattern':'q','priority':1,'definition':{'max-length':5,'ha-mode':'all'}}],'exchanges':[{'vhost':'v','name':'x','type':'topic'}],'queues':[{'vhost':'v','name':'q','arguments':{'x-message-ttl':1}}],'bindings':[{'vhost':'v','source':'x','destination':'q','destination_type':'queue','routing_key':'a.#'}],'parameters':[{'vhost':'v','component':'vhost-limits','value':[['max-queues',9]]}]}");
  private static final String HEAD =
      "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic Z3Vlc3Q6Z3Vlc3Q=\r\nContent-Length: %d\r\n\r\n";
  private static Path folder;
  private static Broker broker;

  private RoutesFuzzer() {}

  public static void fuzzerInitialize() throws IOException {
    folder = Files.createTempDirectory("leveret-fuzz");
    broker =
        Broker.start(Map.of("amqp.port", "0", "management.port", "0", "data.dir", "" + folder));
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    String[] lines = (new String(data, UTF_8) + "\n").split("\n", 2);
    // No spelling of a shovel's URI gets through, so the broker connects to nothing.
    byte[] body =
        lines[1].replaceAll("uri|\\\\u|\\x00", "?").replace('\'', '"').strip().getBytes(UTF_8);
    int port = URI.create(broker.managementUri()).getPort();
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(60_000);
      socket.setSoLinger(true, 0);
      BufferedOutputStream out = new BufferedOutputStream(socket.getOutputStream());
      out.write(HEAD.formatted(lines[0], body.length).getBytes(UTF_8));
      out.write(body);
      out.flush();
      String status = new String(socket.getInputStream().readNBytes(12), UTF_8);
      assertThat(status).matches("HTTP/1.1 [24]\\d\\d|HTTP/1.1 503");
      if (status.endsWith("401")) {
        broker
            .administration()
            .apply(new Edit.PutVhost("/"), user("guest", "administrator"), allowAll("guest", "/"))
            .join();
      }
    }
  }

  public static void fuzzerTearDown() throws IOException {
    broker.close();
    TestCluster.delete(folder);
  }
}
