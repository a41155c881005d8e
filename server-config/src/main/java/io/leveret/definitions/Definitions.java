package io.leveret.definitions;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Fills in what a JMS destination or connection factory definition leaves out. */
public final class Definitions {
  /** Applications name these when they mean the server's own provider. */
  private static final Set<String> BUILT_IN = Set.of("", "jmsra", "activemq-ra", "activemq-ra.rar");

  private Definitions() {}

  /** Tells whether an adapter's name, also one inside an EAR, is Leveret's. */
  public static boolean isLeveret(String adapter) {
    return adapter.matches("(.*#)?leveret(\\.rar)?");
  }

  /** Returns the Leveret adapter that serves a definition, or null if another provider does. */
  public static @Nullable String adapter(@Nullable String named, String serverDefault) {
    if (named == null || BUILT_IN.contains(named) || named.equals("leveret")) {
      if (isLeveret(serverDefault)) {
        return serverDefault;
      }
    }
    return named != null && isLeveret(named) ? named : null;
  }

  /** Returns the given name, or else one that no other application's definition gets. */
  public static String destinationName(
      @Nullable String given, String application, String jndiName) {
    if (given != null && !given.isEmpty()) {
      return given;
    }
    return jndiName.matches("java:(app|module|comp)/.*") ? application + "." + jndiName : jndiName;
  }

  public static String destinationClass(boolean queue) {
    return "io.leveret.jms.destination." + (queue ? "LeveretQueue" : "LeveretTopic");
  }
}
