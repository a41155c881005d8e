package io.leveret.payara;

import jakarta.inject.Inject;
import org.glassfish.api.event.Events;
import org.glassfish.hk2.api.ServiceLocator;
import org.glassfish.hk2.runlevel.RunLevel;

/** A service that Payara makes as it starts, before it loads any application. */
@RunLevel(10)
public final class AddOn {
  @Inject
  public AddOn(ServiceLocator services, Events events) {
    events.register(new DefinitionDefaults());
    events.register(new LateRecovery(services));
  }
}
