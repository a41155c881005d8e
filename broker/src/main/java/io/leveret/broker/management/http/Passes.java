package io.leveret.broker.management.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.leveret.broker.access.Account;
import io.leveret.broker.access.Users;
import io.leveret.broker.engine.topology.Catalog;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.Store;
import io.leveret.broker.util.Names;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The tokens that the console gets for a password. A cluster stores their hashes, so that a login
 * outlasts the leader that granted it. Thread-safe.
 */
public final class Passes {
  private static final String PREFIX = Store.CLUSTER_PREFIX + "pass/";
  private static final int MAX_PER_USER = 32;
  private static final long LIFE_MS = TimeUnit.HOURS.toMillis(8);

  /** Its account is null if that had gone or changed by the time that it was restored. */
  private record Pass(String name, @Nullable Account account, long endsMs) {}

  private interface Keeper {
    CompletableFuture<Void> keep(Changes changes);
  }

  private final Users users;
  private final Keeper keeper;
  private final Map<String, Pass> passes = new LinkedHashMap<>();

  private Passes(Users users, NavigableMap<String, byte[]> definitions, Keeper keeper) {
    this.users = users;
    this.keeper = keeper;
    Catalog.under(PREFIX, definitions)
        .map(this::read)
        .sorted(Comparator.comparingLong(Pass::endsMs))
        .forEach(pass -> passes.put(pass.name, pass));
  }

  /** Keeps them in the store if that is a cluster's, and else in memory. */
  public static Passes on(Store store, Users users) {
    return store.isReplicated()
        ? new Passes(users, store.definitions(), store::commit)
        : inMemory(users, new TreeMap<>());
  }

  /** Starts with those among a store's definitions, and stores nothing. */
  public static Passes inMemory(Users users, NavigableMap<String, byte[]> definitions) {
    return new Passes(users, definitions, changes -> completedFuture(null));
  }

  synchronized CompletableFuture<String> issue(Account account) {
    prune();
    Changes changes = new Changes();
    List<Pass> own =
        passes.values().stream().filter(pass -> account.isSameUser(pass.account)).toList();
    if (own.size() >= MAX_PER_USER) {
      passes.remove(own.get(0).name);
      changes.undefine(own.get(0).name);
    }
    String token = Names.random("");
    Pass pass = new Pass(nameOf(token), account, System.currentTimeMillis() + LIFE_MS);
    passes.put(pass.name, pass);
    Encoder out = new Encoder().putLongString(pass.name).putLongString(account.user().name());
    out.putLongString(seal(account)).putLong(pass.endsMs);
    return keeper.keep(changes.define(pass.name, out.toBytes())).thenApply(kept -> token);
  }

  private Pass read(Decoder in) {
    String name = in.getLongString();
    Account account = users.all().get(in.getLongString());
    String seal = in.getLongString();
    return new Pass(
        name, account != null && seal.equals(seal(account)) ? account : null, in.getLong());
  }

  synchronized CompletableFuture<Void> revoke(String token) {
    Pass pass = passes.remove(nameOf(token));
    return pass == null ? completedFuture(null) : keeper.keep(new Changes().undefine(pass.name));
  }

  synchronized @Nullable Account holder(String token) {
    Pass pass = token.isEmpty() ? null : passes.get(nameOf(token));
    return pass == null ? null : current(pass);
  }

  /** Forgets those that have ended, so that a later user of the same name does not get them. */
  @SuppressWarnings("FutureReturnValueIgnored") // If it fails, the next leader does it.
  public synchronized void prune() {
    List<String> ended =
        passes.values().stream().filter(pass -> current(pass) == null).map(Pass::name).toList();
    if (!ended.isEmpty()) {
      Changes changes = new Changes();
      ended.forEach(passes::remove);
      ended.forEach(changes::undefine);
      keeper.keep(changes);
    }
  }

  /** A pass ends with its time, its user or its password. */
  private @Nullable Account current(Pass pass) {
    Account then = pass.account;
    if (then == null || System.currentTimeMillis() >= pass.endsMs) {
      return null;
    }
    Account now = users.all().get(then.user().name());
    return now != null
            && now.isSameUser(then)
            && now.user().password().encoded().equals(then.user().password().encoded())
        ? now
        : null;
  }

  private static String nameOf(String token) {
    return PREFIX + digest(token);
  }

  private static String seal(Account account) {
    return digest(account.user().password().encoded());
  }

  private static String digest(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM cannot compute SHA-256", e);
    }
  }
}
