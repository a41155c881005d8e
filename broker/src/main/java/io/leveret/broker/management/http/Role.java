package io.leveret.broker.management.http;

import io.leveret.broker.access.Account;
import java.util.Collections;
import java.util.List;

/** What a route asks of its caller, by RabbitMQ's user tags. */
public enum Role {
  /** Needs no login. Such a route runs on the event loop, and must not block. */
  ANYONE(""),
  MANAGEMENT("Not management user", "management", "policymaker", "monitoring", "administrator"),
  POLICYMAKER("Not policymaker user", "policymaker", "administrator"),
  MONITORING("Not monitor user", "monitoring", "administrator"),
  ADMINISTRATOR("Not administrator user", "administrator");

  private final String refusal;

  @SuppressWarnings("ImmutableEnumChecker") // It is an immutable list.
  private final List<String> tags;

  Role(String refusal, String... tags) {
    this.refusal = refusal;
    this.tags = List.of(tags);
  }

  public boolean isHeldBy(Account account) {
    return !Collections.disjoint(tags, account.user().tags());
  }

  public void check(Account account) {
    if (!isHeldBy(account)) {
      throw HttpError.notAuthorised(MANAGEMENT.isHeldBy(account) ? refusal : MANAGEMENT.refusal);
    }
  }
}
