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
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Checks logins without blocking the caller. A password that is known to be right passes at once.
 * All others, whether their user exists or not, wait for one thread and cost one slow hash.
 */
public final class Logins implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Logins.class.getName());
  private static final int NETWORK_PREFIX_BYTES = 8;

  private final Users users;
  private final OwnedThreads threads = new OwnedThreads("leveret-login");
  private final ExecutorService hasher = Executors.newSingleThreadExecutor(threads);
  private final Turns<Attempt> waiting = new Turns<>();
  private boolean serving;
  private boolean closed;

  public Logins(Users users) {
    this.users = users;
  }

  /**
   * Gives the account, or fails with {@code ACCESS_REFUSED}. Cancel the future when the client has
   * gone: that frees its place.
   */
  public CompletableFuture<Account> byPassword(String name, String password, InetAddress from) {
    if (password.isEmpty() || password.length() > PasswordHash.MAX_PASSWORD_LENGTH) {
      return failedFuture(refuse(name, from, "the password is blank or too long"));
    }
    Account account = admissible(name, from);
    if (hashOf(account).recognizes(password) && account != null) {
      return completedFuture(account);
    }
    Attempt attempt = new Attempt(name, password, from);
    enqueue(attempt);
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
    for (Attempt attempt; (attempt = next()) != null; ) {
      attempt.outcome.completeExceptionally(stopping());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The outcome itself goes to the caller.
  private synchronized void enqueue(Attempt attempt) {
    if (closed) {
      attempt.outcome.completeExceptionally(stopping());
      return;
    }
    // One host can have a whole IPv6 network to itself.
    byte[] address = attempt.from.getAddress();
    List<?> path =
        List.of(
            ByteBuffer.wrap(address, 0, Math.min(address.length, NETWORK_PREFIX_BYTES)),
            attempt.name,
            attempt);
    waiting.add(path, attempt);
    attempt.outcome.whenComplete((account, failure) -> leave(path));
    if (!serving) {
      serving = true;
      hasher.execute(this::serve);
    }
  }

  private synchronized void leave(List<?> path) {
    waiting.remove(path);
  }

  private synchronized @Nullable Attempt next() {
    Attempt attempt = waiting.poll();
    serving = attempt != null;
    return attempt;
  }

  private void serve() {
    for (Attempt attempt; !Thread.currentThread().isInterrupted() && (attempt = next()) != null; ) {
      long startNs = System.nanoTime();
      try {
        attempt.outcome.complete(verify(attempt));
      } catch (RuntimeException | Error refusal) {
        attempt.outcome.completeExceptionally(refusal);
        // However many wrong passwords come, they get half a core at most.
        LockSupport.parkNanos(System.nanoTime() - startNs);
      }
    }
  }

  private Account verify(Attempt attempt) {
    Account account = admissible(attempt.name, attempt.from);
    boolean right = hashOf(account).verify(attempt.password);
    Account now = admissible(attempt.name, attempt.from); // It may have changed meanwhile.
    if (right && now != null && hashOf(now) == hashOf(account)) {
      return now;
    }
    throw refuse(attempt.name, attempt.from, "invalid credentials");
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
    final CompletableFuture<Account> outcome = new CompletableFuture<>();

    Attempt(String name, String password, InetAddress from) {
      this.name = name;
      this.password = password;
      this.from = from;
    }
  }
}
