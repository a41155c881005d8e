package io.leveret.junit;

import static io.leveret.junit.LeveretExtension.NAMESPACE;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Starts the brokers that {@link LeveretTest} asks for, and injects the nearest. */
final class AnnotatedBrokers implements BeforeAllCallback, BeforeEachCallback, ParameterResolver {
  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    Optional<LeveretTest> own = findAnnotation(context.getElement(), LeveretTest.class);
    if (own.isPresent()) {
      context.getStore(NAMESPACE).put(LeveretTest.class, own.get());
      if (!own.get().perTest()) {
        start(own.get(), context);
      }
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    Optional<LeveretTest> own =
        findAnnotation(context.getTestMethod(), LeveretTest.class)
            .or(() -> ofClass(context).filter(LeveretTest::perTest));
    if (own.isPresent()) {
      start(own.get(), context);
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestBroker.class;
  }

  @Override
  public TestBroker resolveParameter(ParameterContext parameter, ExtensionContext context) {
    TestBroker nearest = context.getStore(NAMESPACE).get(TestBroker.class, TestBroker.class);
    boolean tooEarly =
        context.getTestMethod().isEmpty()
            && ofClass(context).map(LeveretTest::perTest).orElse(true);
    if (nearest == null || tooEarly) {
      throw new ParameterResolutionException(
          "With perTest, a broker runs only from @BeforeEach to @AfterEach, so "
              + parameter.getDeclaringExecutable().getName()
              + " cannot have one");
    }
    return nearest;
  }

  private static Optional<LeveretTest> ofClass(ExtensionContext context) {
    return Optional.ofNullable(
        context.getStore(NAMESPACE).get(LeveretTest.class, LeveretTest.class));
  }

  private static void start(LeveretTest asked, ExtensionContext context) throws IOException {
    LeveretExtension extension = new LeveretExtension();
    for (String setting : asked.settings()) {
      String[] parts = setting.split("=", 2);
      if (parts.length < 2) {
        throw new ExtensionConfigurationException(
            "@LeveretTest has the setting '%s'. It must be key=value.".formatted(setting));
      }
      extension.withSetting(parts[0].strip(), parts[1]);
    }
    if (!asked.definitions().isEmpty()) {
      extension.withDefinitions(asked.definitions());
    }
    extension.beforeEach(context);
    context.getStore(NAMESPACE).put(TestBroker.class, extension);
  }
}
