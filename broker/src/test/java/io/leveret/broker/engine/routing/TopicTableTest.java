package io.leveret.broker.engine.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.message.Address;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class TopicTableTest {
  @Property(seed = "1", tries = 2000)
  void matchesWhatANaiveMatcherDoesAsBindingsComeAndGo(
      @ForAll("patterns") List<String> patterns,
      @ForAll @IntRange(max = 4) int removed,
      @ForAll("key") String key) {
    Exchange exchange = new Exchange(ExchangeSpec.durable("x", "topic"), "x");
    List<Link> links =
        patterns.stream()
            .map(pattern -> new Link(Binding.toQueue("x", "q", pattern), exchange, null, exchange))
            .toList();
    links.forEach(exchange::add);
    links.stream().limit(removed).forEach(exchange::remove);

    Set<String> matched = new HashSet<>();
    exchange.table.match(
        key,
        new Message(Address.of("x", key), MessageProperties.EMPTY, new byte[0]),
        link -> matched.add(link.binding().key()));

    assertThat(matched)
        .isEqualTo(
            patterns.stream()
                .skip(removed)
                .filter(pattern -> matches(words(pattern), words(key)))
                .collect(Collectors.toSet()));
  }

  @Provide
  Arbitrary<List<String>> patterns() {
    return key().list().uniqueElements().ofMaxSize(20);
  }

  @Provide
  Arbitrary<String> key() {
    return Arbitraries.of("a", "b", "", "*", "#")
        .list()
        .ofMaxSize(5)
        .map(words -> String.join(".", words));
  }

  private static List<String> words(String key) {
    return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
  }

  private static boolean matches(List<String> pattern, List<String> key) {
    if (pattern.isEmpty()) {
      return key.isEmpty();
    }
    String word = pattern.get(0);
    if (word.equals("#")) {
      return matches(rest(pattern), key) || (!key.isEmpty() && matches(pattern, rest(key)));
    }
    return !key.isEmpty()
        && (word.equals("*") || word.equals(key.get(0)))
        && matches(rest(pattern), rest(key));
  }

  private static List<String> rest(List<String> words) {
    return words.subList(1, words.size());
  }
}
