package io.leveret.junit;

import io.leveret.broker.Broker;
import java.io.IOException;
import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A broker in a field. In a static field it lasts for the test class. In an instance field, each
 * test gets a new, empty one.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final LeveretExtension leveret = new LeveretExtension().withDefinitions("shop.json");
 * </pre>
 */
public final class LeveretExtension implements TestBroker, BeforeAllCallback, BeforeEachCallback {
  static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(LeveretExtension.class);

  private final Map<String, String> settings = new HashMap<>();
  private @Nullable String definitions;
  private boolean wholeRun;
  private @Nullable TemporaryBroker running;

  /** Test classes that inherit one field can run at once. The last one to end stops the broker. */
  private int leases;

  /** Makes one with free loopback ports, a temporary data folder, and other settings as usual. */
  public LeveretExtension() {}

  /** Gives a setting by its key, such as {@code max.message.size}. */
  public synchronized LeveretExtension withSetting(String key, String value) {
    checkNotRunning();
    settings.put(key, value);
    return this;
  }

  /** Loads definitions, as RabbitMQ exports them, from this path on the class path. */
  public synchronized LeveretExtension withDefinitions(String resource) {
    checkNotRunning();
    definitions = resource;
    return this;
  }

  /** Keeps the broker until the last test class has ended, as a cached Spring context needs. */
  public synchronized LeveretExtension forWholeRun() {
    checkNotRunning();
    wholeRun = true;
    return this;
  }

  /**
   * Returns the broker itself.
   *
   * @throws IllegalStateException if JUnit has not started it yet, or has stopped it
   */
  @Override
  public synchronized Broker broker() {
    if (running == null) {
      throw new IllegalStateException(
          "The broker is not running. Its field needs @RegisterExtension. It starts before"
              + " @BeforeAll if that is static, and otherwise before @BeforeEach.");
    }
    return running.broker();
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    runDuring(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    runDuring(context);
  }

  /** Does nothing if it already runs for an enclosing context, whose store shows through. */
  private synchronized void runDuring(ExtensionContext context) throws IOException {
    ExtensionContext.Store store = (wholeRun ? context.getRoot() : context).getStore(NAMESPACE);
    if (store.get(this) == null) {
      if (running == null) {
        running = TemporaryBroker.start(settings, findDefinitions(context));
      }
      leases++;
      store.put(this, new Lease());
    }
  }

  private @Nullable URL findDefinitions(ExtensionContext context) {
    if (definitions == null) {
      return null;
    }
    ClassLoader loader = context.getRequiredTestClass().getClassLoader();
    URL found = loader.getResource(definitions.replaceFirst("^/", ""));
    if (found == null) {
      throw new ExtensionConfigurationException(
          "The class path has no '%s'. For a file elsewhere, use the setting definitions.file."
              .formatted(definitions));
    }
    return found;
  }

  private synchronized void release() {
    if (--leases == 0 && running != null) {
      try (TemporaryBroker stopping = running) {
        running = null;
      }
    }
  }

  private void checkNotRunning() {
    if (running != null) {
      throw new IllegalStateException("The broker is running, so this would change nothing");
    }
  }

  @SuppressWarnings("deprecation") // Before 5.13, JUnit closes only a CloseableResource.
  private final class Lease implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() {
      release();
    }
  }
}
