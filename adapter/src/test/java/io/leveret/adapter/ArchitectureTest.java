package io.leveret.adapter;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.leveret.jms", "io.leveret.adapter");

  @Test
  void theProviderKnowsOnlyJmsAndTheBrokersSessionApi() {
    classes()
        .that()
        .resideInAPackage("io.leveret.jms..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.leveret.jms..",
            "io.leveret.broker.session",
            "io.leveret.broker.message",
            "io.leveret.broker.selector",
            "io.leveret.broker.amqp.wire",
            "io.leveret.broker.remote",
            "io.leveret.broker.util",
            "javax.naming..",
            "javax.net.ssl",
            "jakarta.jms",
            "java..",
            "javax.transaction.xa",
            "org.jspecify..",
            "")
        .check(CODE);
  }

  @Test
  void theAdapterStaysOutOfTheBrokersInsides() {
    classes()
        .that()
        .resideInAPackage("io.leveret.adapter..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.leveret.adapter..",
            "io.leveret.jms..",
            "io.leveret.broker",
            "io.leveret.broker.cluster",
            "io.leveret.broker.message",
            "io.leveret.broker.remote",
            "io.leveret.broker.session",
            "io.leveret.broker.settings",
            "io.leveret.broker.store.disk",
            "io.leveret.broker.transfer",
            "io.leveret.broker.util",
            "jakarta.transaction",
            "jakarta.jms",
            "jakarta.resource..",
            "java..",
            "javax..",
            "org.jspecify..",
            "")
        .check(CODE);
  }

  @Test
  void inflowAndThePoolDoNotKnowWhereTheBrokerRuns() {
    noClasses()
        .that()
        .resideInAnyPackage("..adapter.inflow", "..adapter.outbound", "..adapter.backend")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.leveret.adapter",
            "io.leveret.adapter.remote",
            "io.leveret.broker.remote",
            "io.leveret.broker",
            "io.leveret.broker.settings")
        .check(CODE);
  }
}
