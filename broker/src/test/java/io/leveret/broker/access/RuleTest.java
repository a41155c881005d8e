package io.leveret.broker.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {
        "orders my.orders.eu order",
        "^(amq\\.gen.*|amq\\.default)$ amq.gen-x amq.topic",
        "^(?!amq\\.).* mine amq.topic",
        "(?i)^shop SHOP.x myshop",
        "^[[:digit:]]+$ 42 digit",
        "^[^[:digit:]]+$ digit 42",
        "^[a[b]$ [ c",
        "^[]|(]+$ ]|( =",
        "^[a&&b]$ & c",
        "^{id}$ {id} id",
        "^\\Q(a|b)\\E$ (a|b) a",
        "^(?P<twice>a|b)\\1$ bb ab",
        "(?<=a|bc)d{2}$ bcdd cdd",
        "'' '' a"
      })
  void aRuleMeansWhatItMeansToRabbitMq(String text, String allowed, String refused) {
    assertThat(Rule.of(text).allows(allowed)).isTrue();
    assertThat(Rule.of(text).allows(refused)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "a|*", "(*)", "(", "[a", "a**", "(?x) a", "[[:nope:]]", "\\"})
  void aBadRuleIsRefusedWithItsText(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Rule.of(text))
        .withMessageContaining("'" + text + "'");
  }

  @Test
  void namesInATopicRuleAreLiteral() {
    Rule rule = Rule.ofTopic("^{vhost}-{username}$", "a.b|", "/");

    assertThat(rule.allows("/-a.b|")).isTrue();
    assertThat(rule.allows("/-axb")).isFalse();
  }

  static Stream<String> endlessSearches() {
    return Stream.of(
        "^(.*a){30}$",
        "(|)".repeat(80) + "(?!)",
        "^?".repeat(80) + "(?!)",
        "(?:(?:^{2000000000}){2000000000}){2000000000}b");
  }

  @ParameterizedTest
  @MethodSource("endlessSearches")
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aSearchThatWouldNotEndRefuses(String text) {
    assertThat(Rule.of(text).allows("a".repeat(200) + "!")).isFalse();
  }

  @Test
  void aLongListOfNamesIsWithinTheLimit() {
    String names =
        IntStream.range(0, 1_000).mapToObj(i -> "queue." + i).collect(Collectors.joining("|"));

    assertThat(Rule.of(names).allows("x".repeat(240) + "queue.999")).isTrue();
  }

  @Test
  void meteringChangesNoOutcome() {
    Random random = new Random(3);
    for (int i = 0; i < 3_000; i++) {
      String regex = expression(random, 2);
      String name = Integer.toBinaryString(random.nextInt(64)).substring(1);
      assertThat(Rule.of(regex).allows(name))
          .as("%s in %s", regex, name)
          .isEqualTo(Pattern.compile(regex).matcher(name).find());
    }
  }

  private static String expression(Random random, int depth) {
    StringBuilder regex = new StringBuilder();
    for (int left = random.nextInt(3); left >= 0; left--) {
      regex.append(
          depth > 0 && random.nextInt(3) == 0
              ? pick(random, "(", "(?:", "(?!", "(?>") + expression(random, depth - 1) + ")"
              : pick(random, "0", "1", ".", "[^0]", "^", "$", "\\b"));
      regex.append(pick(random, "", "", "", "", "*", "+?", "?", "{2}", "|"));
    }
    return regex.toString();
  }

  private static String pick(Random random, String... choices) {
    return List.of(choices).get(random.nextInt(choices.length));
  }
}
