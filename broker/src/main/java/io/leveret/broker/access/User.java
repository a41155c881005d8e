package io.leveret.broker.access;

import java.util.List;

/** Someone who may log in. */
public record User(String name, PasswordHash password, List<String> tags) {
  /** The one user who may connect from this machine only, as everyone knows the password. */
  public static final String GUEST = "guest";

  public static final String ADMINISTRATOR = "administrator";

  /** The tag of those who may publish under any {@code user-id}. */
  public static final String IMPERSONATOR = "impersonator";

  public User {
    tags = List.copyOf(tags);
  }
}
