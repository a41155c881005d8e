package io.leveret.jms.link;

import org.jspecify.annotations.Nullable;

/** A vhost and a user. With no user, the connection has every permission. */
public record Login(String vhost, @Nullable String user, @Nullable String password) {
  public Login as(@Nullable String otherUser, @Nullable String otherPassword) {
    return otherUser == null || otherUser.isEmpty()
        ? this
        : new Login(vhost, otherUser, otherPassword);
  }

  @Override
  public String toString() {
    return user == null ? vhost : user + "@" + vhost;
  }
}
