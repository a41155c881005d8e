package io.leveret.broker.admin;

import static io.leveret.broker.session.ReplyCode.NOT_FOUND;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Account.Permissions;
import io.leveret.broker.access.Account.Topic;
import io.leveret.broker.access.Account.TopicPermissions;
import io.leveret.broker.access.Rule;
import io.leveret.broker.access.User;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.topology.VhostPlan;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.session.BrokerException;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;

/** What some edits would lead to. Making it checks them, and changes nothing. For one thread. */
final class Draft {
  /** All accounts, by name. */
  final Map<String, Account> accounts;

  /** The plans of the vhosts that change, by name. */
  final Map<String, VhostPlan> vhosts = new HashMap<>();

  private final Engine engine;

  Draft(Engine engine, Map<String, Account> accounts) {
    this.engine = engine;
    this.accounts = new HashMap<>(accounts);
  }

  void add(Edit edit) {
    Object name = edit instanceof Edit.Named named ? named.name() : edit;
    try {
      dispatch(edit instanceof Edit.Named named ? named.edit() : edit);
    } catch (NoSuchElementException e) {
      throw NOT_FOUND.because(e.getMessage() + ", in " + name);
    } catch (IllegalArgumentException e) {
      throw PRECONDITION_FAILED.because(e.getMessage() + ", in " + name);
    } catch (BrokerException e) {
      throw e.code().because(e.reason() + ", in " + name);
    }
  }

  /** Tells whether no client has changed what it relies on. Its vhosts must be locked. */
  boolean holds() {
    return vhosts.values().stream().allMatch(VhostPlan::holds);
  }

  private void dispatch(Edit edit) {
    if (edit instanceof Edit.PutVhost put) {
      checkName("vhost", put.name());
      VhostPlan plan = vhosts.computeIfAbsent(put.name(), engine::plan);
      if (put.defaultQueueType() != null) {
        plan.setDefaultQueueType(put.defaultQueueType());
      }
    } else if (edit instanceof Edit.InVhost inVhost) {
      checkVhost(inVhost.vhost());
      dispatch(inVhost, vhosts.computeIfAbsent(inVhost.vhost(), engine::plan));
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

  private static void dispatch(Edit.InVhost edit, VhostPlan plan) {
    if (edit instanceof Edit.DescribeVhost describe) {
      plan.setRules(
          plan.rules()
              .described(
                  requireNonNullElse(describe.description(), plan.rules().description()),
                  requireNonNullElse(describe.tags(), plan.rules().tags())));
    } else if (edit instanceof Edit.PutLimit put) {
      plan.setRules(plan.rules().withLimit(put.name(), put.value()));
    } else if (edit instanceof Edit.PutPolicy put) {
      checkName("policy", put.policy().name());
      plan.setRules(plan.rules().with(put.policy()));
    } else if (edit instanceof Edit.DeletePolicy delete) {
      plan.setRules(plan.rules().without(delete.name(), delete.operator()));
    } else if (edit instanceof Edit.PutShovel put) {
      checkName("shovel", put.name());
      plan.setRules(plan.rules().withShovel(put.name(), put.definition()));
    } else if (edit instanceof Edit.DeleteShovel delete) {
      plan.setRules(plan.rules().withShovel(delete.name(), null));
    } else if (edit instanceof Edit.DeclareExchange declare) {
      plan.declare(declare.exchange());
    } else if (edit instanceof Edit.DeclareQueue declare) {
      checkName("queue", declare.queue().name());
      plan.declare(declare.queue());
    } else {
      plan.bind(((Edit.Bind) edit).binding());
    }
  }

  private void put(User user) {
    checkName("user", user.name());
    user.tags().forEach(tag -> checkName("tag", tag));
    Account old = accounts.get(user.name());
    accounts.put(user.name(), old == null ? new Account(user, Map.of(), Map.of()) : old.with(user));
  }

  private void change(String user, String vhost, UnaryOperator<Account> change) {
    checkVhost(vhost);
    accounts.put(user, change.apply(account(user)));
  }

  private void checkVhost(String vhost) {
    if (!vhosts.containsKey(vhost) && !engine.vhosts().containsKey(vhost)) {
      throw new NoSuchElementException("no vhost '" + vhost + "'");
    }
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
