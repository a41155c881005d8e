package io.leveret.broker.admin;

import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.User;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.settings.StartupException;
import java.util.List;

/** The administrator that the first start creates. */
final class DefaultUser {
  private DefaultUser() {}

  static Draft seed(Settings settings, Draft draft) {
    String name = settings.get(Setting.DEFAULT_USER);
    try {
      draft.add(
          new Edit.PutUser(new User(name, password(name, settings), List.of(User.ADMINISTRATOR))));
      draft.add(new Edit.PutPermissions(name, Engine.DEFAULT_VHOST, ".*", ".*", ".*"));
      return draft;
    } catch (BrokerException | IllegalArgumentException e) {
      throw new StartupException(
          "Cannot create the first user from %s and %s: %s."
              .formatted(Setting.DEFAULT_USER, Setting.DEFAULT_PASSWORD, e.getMessage()));
    }
  }

  private static PasswordHash password(String name, Settings settings) {
    String password = settings.find(Setting.DEFAULT_PASSWORD).orElse(null);
    if (password != null) {
      return PasswordHash.of(password);
    } else if (name.equals(User.GUEST)) {
      return PasswordHash.ofPublic(User.GUEST);
    }
    throw new IllegalArgumentException(
        "any user but guest can connect from other machines, so it needs a password");
  }
}
