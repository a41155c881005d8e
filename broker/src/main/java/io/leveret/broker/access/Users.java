package io.leveret.broker.access;

import static io.leveret.broker.session.ReplyCode.ACCESS_REFUSED;
import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

/** The users. The one default user may do everything, from this machine only. */
public final class Users {
  private static final String GUEST = "guest";

  /** Checks a login, and returns what the user may do. */
  public Grant authenticate(String user, String password, boolean fromThisMachine) {
    if (!user.equals(GUEST) || !password.equals(GUEST) || !fromThisMachine) {
      throw ACCESS_REFUSED.because(
          "Login was refused using authentication mechanism PLAIN. For details see the broker logfile.");
    }
    return new Grant() {
      @Override
      public void checkUserId(String userId) {
        if (!userId.equals(user)) {
          throw PRECONDITION_FAILED.because(
              "user_id property set to '%s' but authenticated user was '%s'"
                  .formatted(userId, user));
        }
      }
    };
  }
}
