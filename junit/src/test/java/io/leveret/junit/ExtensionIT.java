package io.leveret.junit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import io.leveret.broker.Broker;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs users' test classes, the static ones below, on the packed jar. */
class ExtensionIT {
  /** The brokers that those tests saw, and how many messages each found in the queue orders. */
  private static final Set<Broker> brokers = new HashSet<>();

  private static final List<Long> depths = new ArrayList<>();

  @BeforeEach
  void forget() {
    brokers.clear();
    depths.clear();
  }

  @AfterEach
  void noThreadAndNoFolderIsLeft() throws IOException {
    try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
      assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("leveret-test"));
    }
    assertThat(threadNames()).noneMatch(name -> name.startsWith("leveret"));
    await().until(() -> threadNames().noneMatch(name -> name.startsWith("globalEventExecutor")));
  }

  private static Stream<String> threadNames() {
    return Thread.getAllStackTraces().keySet().stream().map(Thread::getName);
  }

  /** Returns the failures' messages. */
  private static List<String> run(Class<?>... tests) {
    return EngineTestKit.engine("junit-jupiter")
        .selectors(
            Stream.of(tests).map(DiscoverySelectors::selectClass).toArray(DiscoverySelector[]::new))
        .execute()
        .allEvents()
        .failed()
        .map(event -> event.getRequiredPayload(TestExecutionResult.class))
        .map(result -> result.getThrowable().orElseThrow().toString())
        .toList();
  }

  private static Connection connect(TestBroker leveret) throws Exception {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setUri(leveret.amqpUri());
    factory.setAutomaticRecoveryEnabled(false);
    return factory.newConnection();
  }

  private static void order(TestBroker leveret) throws Exception {
    brokers.add(leveret.broker());
    try (Connection connection = connect(leveret)) {
      Channel channel = connection.createChannel();
      depths.add(channel.messageCount("orders"));
      channel.confirmSelect();
      channel.basicPublish("", "orders", null, new byte[1]);
      channel.waitForConfirmsOrDie();
    }
  }

  @LeveretTest(definitions = "shop.json", settings = "amqp.max.channels = 7")
  static class Annotated {
    @BeforeAll
    @AfterAll
    static void around(TestBroker leveret) throws Exception {
      order(leveret);
    }

    @Test
    void test(TestBroker leveret) throws Exception {
      assertThat(leveret.amqpUri()).isEqualTo("amqp://" + leveret.host() + ":" + leveret.port());
      try (Connection connection = connect(leveret);
          InputStream page = URI.create(leveret.managementUri()).toURL().openStream()) {
        assertThat(connection.getChannelMax()).isEqualTo(7);
        assertThat(page).asString(UTF_8).contains("Leveret");
      }
    }

    @Nested
    class Inner {
      @Test
      void test(TestBroker leveret) throws Exception {
        order(leveret);
      }
    }
  }

  @Test
  void anAnnotatedClassHasOneBrokerWithItsSettingsAndDefinitions() {
    assertThat(run(Annotated.class)).isEmpty();
    assertThat(depths).containsExactly(0L, 1L, 2L);
  }

  @LeveretTest(definitions = "/shop.json", perTest = true)
  static class PerTest {
    @BeforeEach
    void before(TestBroker leveret) throws Exception {
      order(leveret);
    }

    @RepeatedTest(2)
    void test(TestBroker leveret) throws Exception {
      order(leveret);
    }
  }

  static class InstanceField {
    @RegisterExtension
    final LeveretExtension leveret = new LeveretExtension().withDefinitions("shop.json");

    @RepeatedTest(2)
    void test() throws Exception {
      order(leveret);
    }
  }

  @LeveretTest
  static class OnAMethod {
    @RepeatedTest(2)
    @LeveretTest(definitions = "shop.json")
    void test(TestBroker leveret) throws Exception {
      order(leveret);
    }
  }

  @Test
  void eachTestCanHaveAnEmptyBroker() {
    assertThat(run(PerTest.class, InstanceField.class, OnAMethod.class)).isEmpty();
    assertThat(depths).containsExactly(0L, 1L, 0L, 1L, 0L, 0L, 0L, 0L);
  }

  static class StaticField {
    @RegisterExtension
    static final LeveretExtension leveret =
        new LeveretExtension().withDefinitions("shop.json").withSetting("data.dir", " ");

    @RepeatedTest(2)
    void test() throws Exception {
      order(leveret);
      assertThatThrownBy(() -> leveret.withSetting("amqp.port", "1")).hasMessageContaining("runn");
    }
  }

  static class AlsoStaticField extends StaticField {}

  @Test
  void aStaticFieldHasABrokerForEachClass() {
    assertThat(run(StaticField.class, AlsoStaticField.class)).isEmpty();
    assertThat(depths).containsExactly(0L, 1L, 0L, 1L);
    assertThatThrownBy(StaticField.leveret::port).hasMessageContaining("@RegisterExtension");
  }

  static class WholeRun {
    @RegisterExtension
    static final LeveretExtension leveret =
        new LeveretExtension().withDefinitions("shop.json").forWholeRun();

    @Test
    void test() throws Exception {
      order(leveret);
    }
  }

  static class AlsoWholeRun extends WholeRun {}

  @Test
  void classesCanShareOneForTheWholeRun() {
    assertThat(run(WholeRun.class, AlsoWholeRun.class)).isEmpty();
    assertThat(depths).containsExactly(0L, 1L);
    assertThat(brokers).hasSize(1);
  }

  static class Mistakes {
    @Test
    @LeveretTest(settings = "amqp.prot=1")
    void unknownKey() {}

    @Test
    @LeveretTest(settings = "amqp.port")
    void noValue() {}

    @Test
    @LeveretTest(definitions = "missing.json")
    void noFile() {}
  }

  @LeveretTest(perTest = true)
  static class TooEarly {
    TooEarly(TestBroker leveret) {
      brokers.add(leveret.broker());
    }

    @Test
    void test() {}
  }

  @Test
  void aMistakeIsNamed() {
    assertThat(String.join("\n", run(Mistakes.class, TooEarly.class)))
        .contains("no setting 'amqp.prot'", "key=value", "no 'missing.json'", "With perTest");
  }
}
