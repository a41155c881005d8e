package io.leveret.broker.admin;

import static io.leveret.broker.session.ReplyCode.INTERNAL_ERROR;
import static java.lang.System.Logger.Level.INFO;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Users;
import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.topology.VirtualHost;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.settings.Setting;
import io.leveret.broker.settings.Settings;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Store;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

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
    Set<VirtualHost> touched = new HashSet<>();
    for (Edit edit : edits) {
      if ((edit instanceof Edit.Named named ? named.edit() : edit) instanceof Edit.InVhost inVhost
          && engine.vhosts().containsKey(inVhost.vhost())) {
        touched.add(engine.vhosts().get(inVhost.vhost()));
      }
    }
    CompletableFuture<Void> synced = applyLocking(touched.iterator(), edits);
    engine.vhosts().values().forEach(VirtualHost::applyPolicies);
    observers.forEach(Runnable::run);
    return synced;
  }

  /** No client may declare anything between the check and the write. Messages flow on. */
  private CompletableFuture<Void> applyLocking(
      Iterator<VirtualHost> vhosts, List<? extends Edit> edits) {
    if (vhosts.hasNext()) {
      synchronized (vhosts.next()) {
        return applyLocking(vhosts, edits);
      }
    }
    Draft draft = new Draft(engine, users.all());
    edits.forEach(draft::add);
    return commit(draft, new Changes());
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
    return synced;
  }

  private void checkStore() {
    if (journal.isStopped()) {
      throw INTERNAL_ERROR.because("the store has stopped, so nothing durable can change");
    }
  }
}
