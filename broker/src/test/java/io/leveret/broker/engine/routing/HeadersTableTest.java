package io.leveret.broker.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HeadersTableTest {
  private final Random random = new Random(1);
  private final Exchange exchange = new Exchange(ExchangeSpec.durable("x", "headers"), "x");

  private Map<String, Object> someFields() {
    Map<String, Object> fields = new HashMap<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      fields.put("h" + random.nextInt(4), random.nextInt(4) == 0 ? null : random.nextInt(2));
    }
    return fields;
  }

  private static boolean naivelyMatches(FieldTable binding, Map<String, Object> headers) {
    Map<String, Object> wanted = binding.without("x-match").toMap();
    long found =
        wanted.keySet().stream()
            .filter(
                name ->
                    headers.containsKey(name)
                        && (wanted.get(name) == null || wanted.get(name).equals(headers.get(name))))
            .count();
    return "any".equals(binding.get("x-match")) ? found > 0 : found == wanted.size();
  }

  @Test
  void findsWhatLookingAtEveryBindingFindsWhileBindingsComeAndGo() {
    List<Link> links = new ArrayList<>();
    for (int step = 0; step < 3_000; step++) {
      if (random.nextInt(30) < links.size()) {
        exchange.table.remove(links.remove(random.nextInt(links.size())));
      } else {
        FieldTable arguments =
            FieldTable.of(someFields()).with("x-match", random.nextBoolean() ? "any" : "all");
        links.add(new Link(new Binding("x", "x", true, "", arguments), exchange, null, exchange));
        exchange.table.add(links.get(links.size() - 1));
      }
      Map<String, Object> headers = someFields();
      Message message =
          new Message(Address.of("x", ""), MessageProperties.EMPTY, new byte[0])
              .withHeaders(FieldTable.of(headers));
      Set<Link> matched = new HashSet<>();

      exchange.table.match("", message, matched::add);

      assertThat(matched)
          .containsExactlyInAnyOrderElementsOf(
              links.stream()
                  .filter(link -> naivelyMatches(link.binding().arguments(), headers))
                  .toList());
    }
  }
}
