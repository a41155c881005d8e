package io.leveret.broker.admin;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static java.lang.System.Logger.Level.INFO;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Grant;
import io.leveret.broker.access.Users;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.stats.ConnectionView;
import io.leveret.broker.engine.stats.ConsumerStats;
import io.leveret.broker.engine.topology.VhostPlan;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.session.BrokerException;
import io.leveret.broker.session.Connection;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Store;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/**
 * Lists and changes vhosts, users, permissions and policies. A change that is refused throws {@link
 * io.leveret.broker.session.BrokerException}, and has done nothing. Any other is in force on
 * return, and durable when its future completes. Thread-safe.
 */
public final class Administration {
  private static final System.Logger LOG = System.getLogger(Administration.class.getName());

  /** Is there after the first start, so that a deleted default user stays deleted. */
  private static final String SEEDED = "accounts-seeded";

  private final Engine engine;
  private final Store journal;
  private final Users users;
  private final List<Runnable> observers = new CopyOnWriteArrayList<>();

  /**
   * Restores the accounts, or on the first start creates the default user. The journal must not
   * have been started.
   *
   * @param usersFollow whether a definitions file brings users, so that nobody gets guest unasked
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Whatever is acknowledged later syncs the seed.
  public Administration(
      Engine engine, Store journal, Users users, Settings settings, boolean usersFollow) {
    this.engine = engine;
    this.journal = journal;
    this.users = users;
    NavigableMap<String, byte[]> definitions = journal.definitions();
    users.replace(AccountRecords.restore(definitions));
    boolean asked = settings.find(Setting.DEFAULT_PASSWORD).isPresent();
    if (!definitions.containsKey(SEEDED) && (asked || (!usersFollow && users.all().isEmpty()))) {
      commit(
          DefaultUser.seed(settings, new Draft(engine, users.all())),
          new Changes().define(SEEDED, new byte[] {1}));
    } else if (asked) {
      LOG.log(
          INFO,
          "The data folder has its users already, so "
              + Setting.DEFAULT_PASSWORD
              + " is not applied");
    }
  }

  /** Returns each vhost's default queue type, by the vhost's name. */
  public SortedMap<String, QueueType> vhosts() {
    SortedMap<String, QueueType> types = new TreeMap<>();
    engine.vhosts().forEach((name, vhost) -> types.put(name, vhost.defaultQueueType()));
    return types;
  }

  /** Returns each user with its permissions, by name. */
  public SortedMap<String, Account> accounts() {
    return new TreeMap<>(users.all());
  }

  /** Returns the shovels' definitions, by vhost and then by name. */
  public Map<String, Map<String, FieldTable>> shovels() {
    Map<String, Map<String, FieldTable>> all = new HashMap<>();
    engine.vhosts().forEach((name, vhost) -> all.put(name, vhost.rules().shovels()));
    return all;
  }

  /** Connects with a user's permissions, for work that goes on in that user's name. */
  public Connection connectAs(String user, String vhost) {
    Account account = users.all().get(user);
    if (account == null) {
      throw ACCESS_REFUSED.because("user '" + user + "' is deleted");
    }
    return engine.connect(vhost, users.grant(account, vhost));
  }

  /** Has something brief run after each change, before the next can begin. */
  public void afterEachChange(Runnable observer) {
    observers.add(observer);
  }

  public CompletableFuture<Void> apply(Edit... edits) {
    return apply(List.of(edits));
  }

  /**
   * Checks all the edits, each on top of those before it, and then makes them in one atomic write.
   * A refusal names the edit and the cause.
   */
  public synchronized CompletableFuture<Void> apply(List<? extends Edit> edits) {
    checkStore();
    Draft draft = draft(edits);
    CompletableFuture<Void> synced =
        locking(
            draft.vhosts.values().iterator(),
            () -> commit(draft.holds() ? draft : draft(edits), new Changes()));
    engine.vhosts().values().forEach(VirtualHost::applyPolicies);
    observers.forEach(Runnable::run);
    return synced;
  }

  private Draft draft(List<? extends Edit> edits) {
    Draft draft = new Draft(engine, users.all());
    edits.forEach(draft::add);
    return draft;
  }

  /** Checking a large import takes long, so clients' declarations wait only for the write. */
  private static <T> T locking(Iterator<VhostPlan> plans, Supplier<T> write) {
    if (!plans.hasNext()) {
      return write.get();
    }
    synchronized (plans.next().vhost()) {
      return locking(plans, write);
    }
  }

  /** Closes a vhost's connections, and deletes it with its messages and permissions, atomically. */
  public synchronized CompletableFuture<Void> deleteVhost(String name) {
    checkStore();
    Map<String, Account> after = new HashMap<>(users.all());
    after.replaceAll((user, account) -> account.without(name));
    CompletableFuture<Void> synced =
        engine.deleteVhost(name, changes -> AccountRecords.write(users.all(), after, changes));
    users.replace(after);
    observers.forEach(Runnable::run);
    return synced.copy();
  }

  private CompletableFuture<Void> commit(Draft draft, Changes changes) {
    Map<String, Account> before = users.all();
    AccountRecords.write(before, draft.accounts, changes);
    CompletableFuture<Void> synced = engine.commit(draft.vhosts.values(), changes);
    users.replace(draft.accounts);
    before.forEach(
        (name, account) -> {
          if (!account.isSameUser(draft.accounts.get(name))) {
            engine.disconnect(account);
          }
        });
    for (ConnectionView connection : engine.connections()) {
      Account account = draft.accounts.get(connection.user());
      if (account != null && account != before.get(connection.user())) {
        recheck(connection, users.grant(account, connection.vhostName()));
      }
    }
    return synced;
  }

  /** A consumer asks for nothing more, so no later check would stop it. */
  private static void recheck(ConnectionView connection, Grant grant) {
    try {
      grant.checkVhost();
      connection.sessions().stream()
          .flatMap(session -> session.consumers().stream())
          .map(ConsumerStats::queue)
          .filter(queue -> !queue.startsWith(QueueSpec.DIRECT_REPLY_TO)) // It needs no permission.
          .forEach(queue -> grant.check(Grant.Permission.READ, Grant.Kind.QUEUE, queue));
    } catch (BrokerException refusal) {
      connection.kick(refusal.reason());
    }
  }

  private void checkStore() {
    if (journal.isStopped()) {
      throw INTERNAL_ERROR.because("the store has stopped, so nothing durable can change");
    }
  }
}
