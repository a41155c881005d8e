package io.leveret.broker.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownNotifier;
import com.rabbitmq.client.ShutdownSignalException;
import io.leveret.broker.access.PasswordHash;
import io.leveret.broker.access.User;
import io.leveret.broker.admin.Edit;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Short forms for tests with several users. */
public final class Accounts {
  private Accounts() {}

  /** A user whose password is its name, hashed cheaply. */
  public static Edit user(String name, String... tags) {
    return new Edit.PutUser(new User(name, PasswordHash.ofPublic(name), List.of(tags)));
  }

  public static Edit allowAll(String user, String vhost) {
    return new Edit.PutPermissions(user, vhost, ".*", ".*", ".*");
  }

  public static ConnectionFactory login(TestBroker on, String user, String password, String vhost) {
    ConnectionFactory factory = TestBroker.factory(on.port());
    factory.setUsername(user);
    factory.setPassword(password);
    factory.setVirtualHost(vhost);
    factory.setHandshakeTimeout(60_000);
    return factory;
  }

  /** Returns the code and text with which the broker refuses a call. */
  public static String refusal(ThrowingCallable call) {
    Throwable thrown = Assertions.catchThrowable(call);
    assertThat(thrown).as("the refusal").isNotNull();
    return reply((ShutdownSignalException) thrown.getCause());
  }

  /** Waits until the broker closes a channel or connection, and returns its code and text. */
  public static String closing(ShutdownNotifier closed) {
    await().atMost(Duration.ofMinutes(1)).until(() -> !closed.isOpen());
    return reply(closed.getCloseReason());
  }

  private static String reply(ShutdownSignalException signal) {
    if (signal.getReason() instanceof AMQP.Channel.Close close) {
      return close.getReplyCode() + " " + close.getReplyText();
    }
    AMQP.Connection.Close close = (AMQP.Connection.Close) signal.getReason();
    return close.getReplyCode() + " " + close.getReplyText();
  }
}
