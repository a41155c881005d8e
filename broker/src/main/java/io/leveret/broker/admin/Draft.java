package io.leveret.broker.admin;

import static io.leveret.broker.session.ReplyCode.NOT_FOUND;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Account.Permissions;
import io.leveret.broker.access.Account.Topic;
import io.leveret.broker.access.Account.TopicPermissions;
import io.leveret.broker.access.Rule;
import io.leveret.broker.access.User;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.message.Encoder;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** What some edits would lead to. Making it checks them, and changes nothing. For one thread. */
final class Draft {
  /** All accounts, by name. */
  final Map<String, Account> accounts;

  /** The vhosts that are put, with their default queue types. */
  final Map<String, QueueType> vhosts = new HashMap<>();

  private final Engine engine;

  Draft(Engine engine, Map<String, Account> accounts) {
    this.engine = engine;
    this.accounts = new HashMap<>(accounts);
  }

  void add(Edit edit) {
    try {
      dispatch(edit);
    } catch (NoSuchElementException e) {
      throw NOT_FOUND.because(e.getMessage() + ", in " + edit);
    } catch (IllegalArgumentException e) {
      throw PRECONDITION_FAILED.because(e.getMessage() + ", in " + edit);
    }
  }

  private void dispatch(Edit edit) {
    if (edit instanceof Edit.PutVhost put) {
      checkName("vhost", put.name());
      QueueType kept = vhosts.getOrDefault(put.name(), engine.defaultQueueType(put.name()));
      vhosts.put(put.name(), Objects.requireNonNullElse(put.defaultQueueType(), kept));
    } else if (edit instanceof Edit.PutUser put) {
      put(put.user());
    } else if (edit instanceof Edit.DeleteUser delete) {
      accounts.remove(account(delete.name()).user().name());
    } else if (edit instanceof Edit.PutPermissions put) {
      Permissions granted =
          new Permissions(Rule.of(put.configure()), Rule.of(put.write()), Rule.of(put.read()));
      change(put.user(), put.vhost(), account -> account.with(put.vhost(), granted));
    } else if (edit instanceof Edit.ClearPermissions clear) {
      change(clear.user(), clear.vhost(), account -> account.with(clear.vhost(), null));
    } else if (edit instanceof Edit.PutTopicPermissions put) {
      Topic topic = new Topic(put.vhost(), put.exchange());
      TopicPermissions granted =
          new TopicPermissions(
              Rule.ofTopic(put.write(), put.user(), put.vhost()),
              Rule.ofTopic(put.read(), put.user(), put.vhost()));
      change(put.user(), put.vhost(), account -> account.with(topic, granted));
    } else {
      Edit.ClearTopicPermissions clear = (Edit.ClearTopicPermissions) edit;
      Topic topic = new Topic(clear.vhost(), clear.exchange());
      change(clear.user(), clear.vhost(), account -> account.with(topic, null));
    }
  }

  private void put(User user) {
    checkName("user", user.name());
    user.tags().forEach(tag -> checkName("tag", tag));
    Account old = accounts.get(user.name());
    accounts.put(user.name(), old == null ? new Account(user, Map.of(), Map.of()) : old.with(user));
  }

  private void change(String user, String vhost, UnaryOperator<Account> change) {
    if (!vhosts.containsKey(vhost) && !engine.vhosts().containsKey(vhost)) {
      throw new NoSuchElementException("no vhost '" + vhost + "'");
    }
    accounts.put(user, change.apply(account(user)));
  }

  private Account account(String user) {
    Account account = accounts.get(user);
    if (account == null) {
      throw new NoSuchElementException("no user '" + user + "'");
    }
    return account;
  }

  /** What is not text, such as half a surrogate pair, would not come back from the journal. */
  private static void checkName(String kind, String name) {
    if (name.isEmpty()
        || name.indexOf(Character.MAX_VALUE) >= 0
        || name.getBytes(UTF_8).length > Encoder.MAX_SHORT_STRING
        || name.codePoints()
            .map(Character::getType)
            .anyMatch(type -> type == Character.CONTROL || type == Character.SURROGATE)) {
      throw new IllegalArgumentException(
          "a %s's name must be 1 to %d bytes of text without control characters"
              .formatted(kind, Encoder.MAX_SHORT_STRING));
    }
  }
}
