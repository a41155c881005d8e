package io.leveret.wildfly;

import static org.jboss.as.ee.component.Attachments.EE_MODULE_DESCRIPTION;

import io.leveret.definitions.Definitions;
import java.util.ArrayList;
import java.util.List;
import org.jboss.as.ee.component.BindingConfiguration;
import org.jboss.as.ee.component.EEModuleDescription;
import org.jboss.as.server.deployment.Attachments;
import org.jboss.as.server.deployment.DeploymentPhaseContext;
import org.jboss.as.server.deployment.DeploymentUnit;
import org.jboss.as.server.deployment.DeploymentUnitProcessingException;
import org.jboss.as.server.deployment.module.ModuleDependency;
import org.jboss.modules.filter.PathFilters;
import org.jboss.msc.service.ServiceName;

/** Makes JMS definitions work with Leveret as they do with WildFly's own provider. */
final class DefinitionDefaults {
  private DefinitionDefaults() {}

  /** Shows Leveret's classes, though not its Netty, to a module that may define something. */
  static void dependOnAdapter(DeploymentPhaseContext phase)
      throws DeploymentUnitProcessingException {
    DeploymentUnit unit = phase.getDeploymentUnit();
    EEModuleDescription module = unit.getAttachment(EE_MODULE_DESCRIPTION);
    if (module == null || unit.getName().endsWith(".rar")) {
      return;
    }
    // Descriptors have not been read yet, so any application module may still turn out to.
    boolean application =
        unit.getName().matches(".*\\.[we]ar") || !module.getComponentDescriptions().isEmpty();
    String adapter = application ? Definitions.adapter(null, Definition.defaultAdapter()) : null;
    for (List<BindingConfiguration> bindings : bindings(module)) {
      for (BindingConfiguration binding : bindings) {
        adapter = adapter != null ? adapter : new Definition(binding).adapter();
      }
    }
    // The modules of an EAR see its RAR already.
    if (adapter != null && !adapter.contains("#")) {
      ModuleDependency rar =
          ModuleDependency.Builder.of(
                  unit.getAttachment(Attachments.SERVICE_MODULE_LOADER), "deployment.leveret.rar")
              .build();
      rar.addImportFilter(PathFilters.isChildOf("io/leveret"), true);
      rar.addImportFilter(PathFilters.acceptAll(), false);
      unit.getAttachment(Attachments.MODULE_SPECIFICATION).addSystemDependency(rar);
    }
  }

  static void complete(DeploymentPhaseContext phase) throws DeploymentUnitProcessingException {
    DeploymentUnit unit = phase.getDeploymentUnit();
    EEModuleDescription module = unit.getAttachment(EE_MODULE_DESCRIPTION);
    if (module == null) {
      return;
    }
    for (List<BindingConfiguration> bindings : bindings(module)) {
      for (int i = 0; i < bindings.size(); i++) {
        Definition definition = new Definition(bindings.get(i));
        String adapter = definition.adapter();
        if (adapter != null) {
          ClassLoader loader = unit.getAttachment(Attachments.MODULE).getClassLoader();
          bindings.set(i, definition.completed(adapter, module.getApplicationName(), loader));
          // A factory's own adapter instance has no settings, so the configured one must be first.
          phase.addToAttachmentList(
              Attachments.NEXT_PHASE_DEPS,
              ServiceName.JBOSS.append("ra", adapter.replaceFirst("\\.rar$", "")));
        }
      }
    }
  }

  private static List<List<BindingConfiguration>> bindings(EEModuleDescription module) {
    List<List<BindingConfiguration>> lists = new ArrayList<>();
    lists.add(module.getBindingConfigurations());
    module.getClassDescriptions().forEach(each -> lists.add(each.getBindingConfigurations()));
    module.getComponentDescriptions().forEach(each -> lists.add(each.getBindingConfigurations()));
    return lists;
  }
}
