package io.leveret.bench.faults.load;

import java.util.List;
import java.util.Map;

/** A way to publish, and the queues in which the message must end. */
record Route(String exchange, String key, Map<String, Object> headers, List<String> queues) {
  static Route to(String queue) {
    return new Route("", queue, Map.of(), List.of(queue));
  }
}
