package io.leveret.wildfly;

import org.jboss.as.controller.Extension;
import org.jboss.as.controller.ExtensionContext;
import org.jboss.as.controller.parsing.ExtensionParsingContext;
import org.jboss.as.server.DeployerChainAddHandler;
import org.jboss.as.server.deployment.Phase;

/**
 * An extension with no subsystem: it only adds two steps to each deployment, from the next boot.
 */
public final class AddOn implements Extension {
  private static final String NAME = "leveret";

  @Override
  public void initialize(ExtensionContext context) {
    DeployerChainAddHandler.addDeploymentProcessor(
        NAME, Phase.DEPENDENCIES, Phase.DEPENDENCIES_JMS + 1, DefinitionDefaults::dependOnAdapter);
    DeployerChainAddHandler.addDeploymentProcessor(
        NAME,
        Phase.POST_MODULE,
        Phase.POST_MODULE_RESOURCE_DEF_XML_JMS_CONNECTION_FACTORY + 0x80,
        DefinitionDefaults::complete);
  }

  @Override
  public void initializeParsers(ExtensionParsingContext context) {}
}
