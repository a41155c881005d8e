package io.leveret.broker.access;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.NOT_ALLOWED;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.access.Account.Permissions;
import io.leveret.broker.access.Account.Topic;
import io.leveret.broker.access.Account.TopicPermissions;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Checks against the account as it is now, and refuses in RabbitMQ's words. */
record UserGrant(Users users, Account loggedIn, String vhost) implements Grant {
  @Override
  public void checkVhost() {
    if (!current().permissions().containsKey(vhost)) {
      throw NOT_ALLOWED.because(
          "access to vhost '%s' refused for user '%s'".formatted(vhost, userName()));
    }
  }

  @Override
  public void check(Permission permission, Kind kind, String name) {
    String resource = kind == Kind.EXCHANGE && name.isEmpty() ? "amq.default" : name;
    Permissions granted = current().permissions().get(vhost);
    if (granted == null || !rule(granted, permission).allows(resource)) {
      throw ACCESS_REFUSED.because(
          "%s access to %s '%s' in vhost '%s' refused for user '%s'"
              .formatted(word(permission), word(kind), resource, vhost, userName()));
    }
  }

  @Override
  public void checkTopics(Permission permission, String exchange, List<String> routingKeys) {
    TopicPermissions granted = current().topicPermissions().get(new Topic(vhost, exchange));
    String refused =
        granted == null
            ? null
            : (permission == Permission.WRITE ? granted.write() : granted.read())
                .firstRefused(routingKeys);
    if (refused != null) {
      throw ACCESS_REFUSED.because(
          "%s access to topic '%s' in exchange '%s' in vhost '%s' refused for user '%s'"
              .formatted(word(permission), refused, exchange, vhost, userName()));
    }
  }

  @Override
  public void checkUserId(String userId) {
    if (!userId.equals(userName()) && !current().user().tags().contains(User.IMPERSONATOR)) {
      throw PRECONDITION_FAILED.because(
          "user_id property set to '%s' but authenticated user was '%s'"
              .formatted(userId, userName()));
    }
  }

  @Override
  public long version() {
    return users.version();
  }

  @Override
  public boolean belongsTo(Account account) {
    return loggedIn.isSameUser(account);
  }

  @Override
  public String userName() {
    return loggedIn.user().name();
  }

  /** A deleted user may do nothing in the moment that its connections have left. */
  private Account current() {
    Account now = users.find(userName());
    return now != null && now.isSameUser(loggedIn)
        ? now
        : new Account(new User(userName(), PasswordHash.NONE, List.of()), Map.of(), Map.of());
  }

  private static Rule rule(Permissions granted, Permission permission) {
    return switch (permission) {
      case CONFIGURE -> granted.configure();
      case WRITE -> granted.write();
      case READ -> granted.read();
    };
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
