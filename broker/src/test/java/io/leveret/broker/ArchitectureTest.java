package io.leveret.broker;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.leveret.broker");

  private static void forbid(String from, String... to) {
    noClasses()
        .that()
        .resideInAPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(to)
        .check(SOURCE);
  }

  @Test
  void theArrowsPointFromTheListenerThroughTheEngineToTheStore() {
    forbid("..broker.amqp..", "..broker.engine..", "..broker.store..");
    forbid("..broker.engine..", "..broker.amqp..", "io.netty..");
    forbid("..broker.store..", "..broker.engine..", "..broker.session..", "io.netty..");
    forbid("..broker.session..", "..broker.engine..", "..broker.store..", "io.netty..");
    forbid("..broker.remote..", "..broker.engine..", "..broker.store..", "io.netty..");
    forbid("..broker.shovel..", "..broker.engine..", "..broker.store..", "io.netty..");
    forbid("..broker.engine..", "..broker.cluster..");
    forbid("..broker.amqp..", "..broker.cluster..");
    noClasses()
        .that()
        .resideOutsideOfPackage("..cluster.raft..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.microraft..")
        .check(SOURCE);
    forbid("io.leveret.broker..", "jakarta..");
  }

  @Test
  void noPackagesDependOnEachOther() {
    slices().matching("io.leveret.broker.(**)").should().beFreeOfCycles().check(SOURCE);
  }
}
