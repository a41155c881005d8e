package io.leveret.broker.access;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.CONNECTION_FORCED;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.leveret.broker.session.BrokerException;
import io.leveret.broker.util.OwnedThreads;
import io.leveret.broker.util.Text;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks logins without blocking the caller. A remembered password passes at once where its user
 * has logged in before. All others, whether their user exists or not, wait their turn on one
 * thread, where a wrong one costs a slow hash. {@link Guesses} rations both ways.
 */
public final class Logins implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Logins.class.getName());
  private static final int NETWORK_PREFIX_BYTES = 8;

  private static final long DUE_POLL_MS = 50;

  private final Users users;
  private final OwnedThreads threads = new OwnedThreads("leveret-login");
  private final ExecutorService hasher = Executors.newSingleThreadExecutor(threads);
  private final Turns<Attempt> waiting = new Turns<>();
  private final Guesses guesses;
  private boolean serving;
  private boolean closed;

  public Logins(Users users) {
    this(users, System::nanoTime);
  }

  Logins(Users users, LongSupplier clockNs) {
    this.users = users;
    this.guesses = new Guesses(clockNs);
  }

  /**
   * Gives the account, or fails with {@code ACCESS_REFUSED}. Cancel the future when the client has
   * gone: that frees its place.
   */
  public CompletableFuture<Account> byPassword(String name, String password, InetAddress from) {
    Attempt attempt = new Attempt(name, password, from);
    if (!passesAtOnce(attempt)) {
      enqueue(attempt);
    }
    return attempt.outcome;
  }

  /** Does the same for the name in a certificate that TLS has verified. */
  public CompletableFuture<Account> byCertificate(String name, InetAddress from) {
    Account account = admissible(name, from);
    return account != null
        ? completedFuture(account)
        : failedFuture(refuse(name, from, "the certificate names '" + Text.printable(name) + "'"));
  }

  /** Refuses those who wait, and ends the thread. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    hasher.shutdownNow();
    threads.join();
    for (Attempt attempt; (attempt = anyLeft()) != null; ) {
      attempt.outcome.completeExceptionally(stopping());
    }
  }

  private synchronized boolean passesAtOnce(Attempt attempt) {
    Account account = admissible(attempt.name, attempt.from);
    if (account == null
        || attempt.password.isEmpty()
        || !guesses.maySkipTheLine(attempt.network, attempt.name)) {
      return false;
    } else if (!hashOf(account).recognizes(attempt.password)) {
      guesses.missed(attempt.network, attempt.name, attempt.guess());
      return false;
    }
    guesses.admitted(attempt.network, attempt.name);
    return attempt.outcome.complete(account);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The outcome itself goes to the caller.
  private synchronized void enqueue(Attempt attempt) {
    if (closed) {
      attempt.outcome.completeExceptionally(stopping());
      return;
    }
    List<?> path = List.of(attempt.network, attempt.name, attempt);
    waiting.add(path, attempt);
    attempt.outcome.whenComplete((account, failure) -> leave(path));
    if (!serving) {
      serving = true;
      hasher.execute(this::serve);
    }
    notifyAll();
  }

  private synchronized void leave(List<?> path) {
    waiting.remove(path);
  }

  private synchronized @Nullable Attempt anyLeft() {
    return waiting.poll(network -> true);
  }

  private synchronized @Nullable Attempt next() throws InterruptedException {
    while (!closed && !waiting.isEmpty()) {
      Attempt attempt = waiting.poll(guesses::isDue);
      if (attempt != null) {
        return attempt;
      }
      wait(DUE_POLL_MS);
    }
    serving = false;
    return null;
  }

  private void serve() {
    try {
      for (Attempt attempt; (attempt = next()) != null; ) {
        long startNs = System.nanoTime();
        try {
          attempt.outcome.complete(verify(attempt));
        } catch (RuntimeException | Error refusal) {
          attempt.outcome.completeExceptionally(refusal);
          // However many wrong passwords come, they get half a core at most.
          TimeUnit.NANOSECONDS.sleep(System.nanoTime() - startNs);
        }
      }
    } catch (InterruptedException closing) {
      // Whoever closes refuses those who are left.
    }
  }

  private Account verify(Attempt attempt) {
    boolean blank = attempt.password.isEmpty();
    PasswordHash hash = hashOf(blank ? null : admissible(attempt.name, attempt.from));
    boolean right = hash.verify(attempt.password);
    Account now = admissible(attempt.name, attempt.from); // It may have changed meanwhile.
    synchronized (this) {
      if (right && now != null && hashOf(now) == hash) {
        guesses.admitted(attempt.network, attempt.name);
        return now;
      }
      guesses.refused(attempt.network, attempt.guess());
    }
    throw refuse(
        attempt.name,
        attempt.from,
        blank ? "the password is blank or too long" : "invalid credentials");
  }

  private @Nullable Account admissible(String name, InetAddress from) {
    return isBarred(name, from) ? null : users.find(name);
  }

  /** Logs the true cause, and returns a refusal that does not tell it. */
  private BrokerException refuse(String name, InetAddress from, String cause) {
    // A name that no user has may be a password in the wrong field.
    String who =
        users.find(name) == null ? "an unknown user" : "user '" + Text.printable(name) + "'";
    String why = isBarred(name, from) ? "guest can only connect via localhost" : cause;
    LOG.log(
        WARNING,
        () -> "The login of %s from %s is refused: %s".formatted(who, from.getHostAddress(), why));
    return ACCESS_REFUSED.because("Login was refused. For details see the broker logfile.");
  }

  private static boolean isBarred(String name, InetAddress from) {
    return name.equals(User.GUEST) && !from.isLoopbackAddress();
  }

  private static PasswordHash hashOf(@Nullable Account account) {
    return account == null ? PasswordHash.DECOY : account.user().password();
  }

  private static BrokerException stopping() {
    return CONNECTION_FORCED.because("the broker is stopping");
  }

  /** Not a record, whose text would show the password. */
  private static final class Attempt {
    final String name;
    final String password;
    final InetAddress from;
    final ByteBuffer network;
    final CompletableFuture<Account> outcome = new CompletableFuture<>();

    Attempt(String name, String password, InetAddress from) {
      this.name = name;
      this.password = password.length() > PasswordHash.MAX_PASSWORD_LENGTH ? "" : password;
      this.from = from;
      // One host can have a whole IPv6 network to itself.
      byte[] address = from.getAddress();
      this.network = ByteBuffer.wrap(address, 0, Math.min(address.length, NETWORK_PREFIX_BYTES));
    }

    /** Equal for attempts with the same name and password, and shows neither. */
    Object guess() {
      return ByteBuffer.wrap(PasswordHash.DECOY.fingerprint(name + '\0' + password)).getLong();
    }
  }
}
