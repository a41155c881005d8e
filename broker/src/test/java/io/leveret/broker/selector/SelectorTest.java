package io.leveret.broker.selector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.Mutations;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SelectorTest {
  private static final Message ORDER =
      new Message(
          Address.of("", "orders"),
          MessageProperties.builder()
              .correlationId("c-1")
              .messageId("7")
              .persistent(true)
              .timestamp(Instant.ofEpochSecond(5))
              .headers(
                  FieldTable.of(
                      Map.of(
                          "region",
                          "eu",
                          "total",
                          12L,
                          "rush",
                          true,
                          "price",
                          new BigDecimal("1.5"),
                          "raw",
                          new byte[] {'a'},
                          "lines",
                          List.of(1),
                          "nested",
                          FieldTable.EMPTY)))
              .build(),
          new byte[0]);

  @ParameterizedTest
  @ValueSource(
      strings = {
        " ",
        "region = 'eu' AND total BETWEEN 10 AND 20 AND rush",
        "region LIKE 'e_' AND missing IS NULL",
        "price > 1.25 AND raw = 'a'",
        "JMSMessageID = 'ID:7' AND JMSTimestamp = 5000 AND JMSPriority = 4",
        "JMSDeliveryMode = 'PERSISTENT' AND JMSXDeliveryCount = 3 AND JMSType IS NULL"
      })
  void seesHeadersAndPropertiesAsJmsDoes(String selector) {
    assertThat(Selector.compile(selector).matches(ORDER, 2)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "region = 'us'",
        "total = '12'",
        "region * 2 > 1",
        "lines > 1",
        "nested",
        "NOT (missing = 1)",
        "-region = 1"
      })
  void doesNotMatchWhatIsFalseUnknownOrOfTheWrongType(String selector) {
    assertThat(Selector.compile(selector).matches(ORDER, 0)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "region =",
        "a = 1 b",
        "a = 'open",
        "1 + 1",
        "XPATH '/a'",
        "xquery 'a'",
        "a # 1",
        "LIKE 'a'",
        "a LIKE",
        "a LIKE 1",
        "NULL LIKE 'a'",
        "a LIKE 'b' ESCAPE ''",
        "a = NULL",
        "a > 'b'",
        "TRUE = 1",
        "'a' + 'b' = 'ab'",
        "a = 09",
        "a = 9223372036854775808",
        "a = 1 /* note */",
        "a IN ()",
        "a NOT = 1"
      })
  void refusesBadTextAndQuotesIt(String selector) {
    assertThatThrownBy(() -> Selector.compile(selector))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(selector);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "NOT region = 'us'; TRUE",
        "NOT total > 20 AND NOT region IN ('us') AND NOT missing IS NOT NULL; TRUE",
        "rush OR rush AND FALSE; TRUE",
        "missing = absent; UNKNOWN",
        "'eu' <> missing; UNKNOWN",
        "missing + 1 > 0; UNKNOWN",
        "missing NOT IN ('a'); UNKNOWN",
        "missing AND TRUE; UNKNOWN",
        "missing AND FALSE; FALSE",
        "missing OR TRUE; TRUE",
        "missing OR FALSE; UNKNOWN",
        "total NOT BETWEEN 20 AND missing; TRUE",
        "total <> 'twelve'; FALSE",
        "rush <> 1; FALSE",
        "region >= region; FALSE",
        "total IN ('12'); FALSE",
        "total NOT IN ('a') OR total NOT LIKE 'a'; FALSE",
        "region * 2 > 1 OR rush; TRUE",
        "total / 5 = 2 AND total / 5. = 2.4 AND total % 5 = 2; TRUE",
        "total / 0 = 1; UNKNOWN",
        "10 - 2 - 3 + 1 = 6 AND 12 / 2 * 3 / 9 = 2 AND 1 + 2 * 3 = 7 AND 1--1 = 2; TRUE",
        "-total = -12 AND +total = 0xC AND total = 014 AND total = 12L AND total = 1.2E1; TRUE",
        "0.1f + 0.2f = 0.3f AND 0.1 + 0.2 <> 0.3 AND 0.1f <> .1 AND 0.0 = -0.0; TRUE",
        "9223372036854775807 > 9223372036854775806 AND -9223372036854775808 < 0; TRUE",
        "größe IS NULL AND \"x-y\" IS NULL AND xpath IS NULL AND \"total\" = 12; TRUE",
        "(total > 1) = rush; TRUE"
      })
  void followsTheSpecificationsPrecedenceTypesAndThreeValuedLogic(String selector, String value) {
    assertThat(Selector.compile(selector).matches(ORDER, 0)).isEqualTo(value.equals("TRUE"));
    assertThat(Selector.compile("NOT (" + selector + ")").matches(ORDER, 0))
        .isEqualTo(value.equals("FALSE"));
  }

  @Test
  void likeAgreesWithARegularExpression() {
    Random random = new Random(1);
    for (int round = 0; round < 5_000; round++) {
      String like = text(random, "a", "b", "🐇", "%", "%", "_");
      String value = text(random, "a", "b", "🐇");
      assertThat(
              Selector.compile("v LIKE '" + like + "'")
                  .matches(ORDER.withHeaders(FieldTable.EMPTY.with("v", value)), 0))
          .as("%s LIKE %s", value, like)
          .isEqualTo(value.matches(like.replace("%", ".*").replace('_', '.')));
    }
  }

  @Test
  void aDamagedSelectorIsRefusedOrEvaluated() {
    Mutations.of(
            "NOT (s LIKE 'a!%_%' ESCAPE '!' OR i * -2.5e1 / (l % 0x7) BETWEEN 1L AND f) AND \"b\" = TRUE AND s NOT IN ('it''s', 'x') OR d IS NOT NULL"
                .getBytes(UTF_8),
            3_000)
        .forEach(SelectorFuzzer::fuzzerTestOneInput);
  }

  private static String text(Random random, String... letters) {
    return random
        .ints(random.nextInt(6), 0, letters.length)
        .mapToObj(i -> letters[i])
        .collect(Collectors.joining());
  }

  @Test
  void refusesTextPastItsLimitsButTakesALongList() {
    assertThatThrownBy(() -> Selector.compile("(".repeat(51) + "a" + ")".repeat(51)))
        .hasMessageContaining("50 deep");
    assertThatThrownBy(() -> Selector.compile("a + ".repeat(5_000) + "a > 1"))
        .hasMessageContaining("1000 terms");
    assertThatThrownBy(() -> Selector.compile("NOT ".repeat(5_000) + "a"))
        .hasMessageContaining("50 deep");
    assertThatThrownBy(() -> Selector.compile("a LIKE '%" + "x".repeat(2_001) + "%'"))
        .hasMessageContaining("2000 characters");
    assertThatThrownBy(() -> Selector.compile("a".repeat(70_000)))
        .hasMessageContaining("characters long");
    assertThat(Selector.compile("region IN (" + "'x',".repeat(5_000) + "'eu')").matches(ORDER, 0))
        .isTrue();
    assertThat(Selector.compile("(1+".repeat(50) + "1" + ")".repeat(50) + "=51").matches(ORDER, 0))
        .isTrue();
  }

  @Test
  void namesTheCorrelationIdOnlyWhenEveryMatchHasIt() {
    assertThat(required("JMSCorrelationID = 'it''s'")).isEqualTo("it's");
    assertThat(required("rush AND ('c' = JMSCorrelationID)")).isEqualTo("c");
    assertThat(required("a AND b AND JMSCorrelationID = 'c'")).isEqualTo("c");
    assertThat(required("rush OR JMSCorrelationID = 'c'")).isNull();
    assertThat(required("JMSCorrelationID <> 'c'")).isNull();
    assertThat(required("JMSCorrelationID = '" + "c".repeat(256) + "'")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "abcabd; v LIKE 'a%ab_'; true",
        "abcabd; v like '%b%b'; false",
        "a.c; v LIKE 'a.c' AND v NOT LIKE 'a..'; true",
        "abc; v LIKE 'a.c'; false",
        "5%_; v LIKE '_!%!_' ESCAPE '!'; true",
        "5x_; v LIKE '_!%!_' ESCAPE '!'; false",
        "it's; v LIKE '%''s'; true",
        "a; missing NOT LIKE 'x'; false",
        "a; NOT (missing LIKE 'x') OR NOT v LIKE '%'; false"
      })
  void likeFollowsSql(String value, String selector, boolean matches) {
    assertThat(
            Selector.compile(selector)
                .matches(ORDER.withHeaders(FieldTable.EMPTY.with("v", value)), 0))
        .isEqualTo(matches);
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void likeDoesNotBacktrackOnALongHeader() {
    Message longHeader = ORDER.withHeaders(FieldTable.EMPTY.with("v", "a".repeat(100_000)));

    assertThat(Selector.compile("v LIKE '" + "%a".repeat(499) + "%b'").matches(longHeader, 0))
        .isFalse();
  }

  private static String required(String selector) {
    return Selector.compile(selector).requiredCorrelationId();
  }
}
