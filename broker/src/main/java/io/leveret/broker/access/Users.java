package io.leveret.broker.access;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The accounts that are in force. Reading them takes no lock. */
public final class Users {
  private final AtomicLong version = new AtomicLong();
  private volatile Map<String, Account> accounts = Map.of();

  /** Returns them all by name, as they were at one moment. */
  public Map<String, Account> all() {
    return accounts;
  }

  /** Puts other accounts in force, for open connections too. */
  public void replace(Map<String, Account> next) {
    accounts = Map.copyOf(next);
    version.incrementAndGet();
  }

  /** Returns what a user who has logged in may do in a vhost, now and after any edit. */
  public Grant grant(Account loggedIn, String vhost) {
    return new UserGrant(this, loggedIn, vhost);
  }

  @Nullable Account find(String name) {
    return accounts.get(name);
  }

  long version() {
    return version.get();
  }
}
