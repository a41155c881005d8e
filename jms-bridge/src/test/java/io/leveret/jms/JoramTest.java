package io.leveret.jms;

import io.leveret.jms.destination.LeveretQueue;
import io.leveret.jms.destination.LeveretTopic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.objectweb.jtests.jms.admin.Admin;

/** Runs the JORAM conformance suite. */
@SuppressWarnings({"JdkObsolete", "BanJNDI"})
public class JoramTest {
  private static final String FACTORY = "the factory under test";
  private static final Map<String, Object> BOUND = new ConcurrentHashMap<>();

  @RegisterExtension final TestBroker broker = newBroker();

  TestBroker newBroker() {
    return new TestBroker();
  }

  @TestFactory
  Stream<DynamicTest> theJoramSuitePasses() throws Exception {
    BOUND.put(FACTORY, broker.factory);
    List<DynamicTest> tests = new ArrayList<>();
    for (String name :
        List.of(
            "connection.Connection",
            "connection.TopicConnection",
            "message.MessageBody",
            "message.MessageDefault",
            "message.MessageType",
            "message.headers.MessageHeader",
            "message.properties.JMSXProperty",
            "message.properties.MessagePropertyConversion",
            "message.properties.MessageProperty",
            "queue.QueueBrowser",
            "queue.TemporaryQueue",
            "selector.SelectorSyntax",
            "selector.Selector",
            "session.QueueSession",
            "session.Session",
            "session.TopicSession",
            "session.UnifiedSession",
            "topic.TemporaryTopic")) {
      TestSuite suite =
          new TestSuite(Class.forName("org.objectweb.jtests.jms.conform." + name + "Test"));
      for (junit.framework.Test test : Collections.list(suite.tests())) {
        tests.add(DynamicTest.dynamicTest(test.toString(), ((TestCase) test)::runBare));
      }
    }
    return tests.stream();
  }

  /** How the suite gets its factories and destinations; provider.properties names this class. */
  public static final class Administrator implements Admin {
    @Override
    public String getName() {
      return "Leveret";
    }

    @Override
    public Context createContext() throws NamingException {
      return new InitialContext(true) {
        @Override
        public Object lookup(String name) {
          return BOUND.get(name);
        }
      };
    }

    @Override
    public void createQueue(String name) {
      BOUND.put(name, new LeveretQueue(name + UUID.randomUUID()));
    }

    @Override
    public void createTopic(String name) {
      BOUND.put(name, new LeveretTopic(name + UUID.randomUUID()));
    }

    @Override
    public void createConnectionFactory(String name) {
      BOUND.put(name, BOUND.get(FACTORY));
    }

    @Override
    public void createQueueConnectionFactory(String name) {
      createConnectionFactory(name);
    }

    @Override
    public void createTopicConnectionFactory(String name) {
      createConnectionFactory(name);
    }

    @Override
    public void deleteQueue(String name) {
      BOUND.remove(name);
    }

    @Override
    public void deleteTopic(String name) {
      BOUND.remove(name);
    }

    @Override
    public void deleteConnectionFactory(String name) {
      BOUND.remove(name);
    }

    @Override
    public void deleteQueueConnectionFactory(String name) {
      BOUND.remove(name);
    }

    @Override
    public void deleteTopicConnectionFactory(String name) {
      BOUND.remove(name);
    }

    @Override
    public void startServer() {}

    @Override
    public void stopServer() {}

    @Override
    public void start() {}

    @Override
    public void stop() {}
  }
}
