package io.leveret.adapter.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.session.ReplyCode;
import jakarta.jms.Connection;
import jakarta.jms.XASession;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The answers that a real provider cannot be made to give. */
class TwoPhasesTest {
  private final Side ours = new Side();
  private final Side theirs = new Side();
  private final AtomicReference<Branch> unanswered = new AtomicReference<>();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "false, XAER_RMERR, false, rollback",
    "true, XAER_RMERR, false, commit",
    "false, XAER_RMERR, true, commit",
    "false, XAER_RMFAIL, false, commit",
    "false, XA_HEURCOM, true, commit",
    "true, XA_HEURRB, true, rollback",
    "false, XA_HEURMIX, true, rollback",
    "false, XA_HEURHAZ, true, rollback",
    "true, XA_HEURMIX, true, commit",
    "true, XA_HEURHAZ, true, commit"
  })
  void afterTheirCommitFailsOurSideEndsInTheWayThatLosesNothing(
      boolean inbound, String error, boolean branchStays, String outcome) throws Exception {
    theirs.failAt = "commit";
    theirs.failure = new XAException(XAException.class.getField(error).getInt(null));
    theirs.branchStays = branchStays;

    failAndRecover(inbound);

    assertThat(ours.outcome).isEqualTo(outcome);
    assertThat(theirs.prepared).isNull();
  }

  @Test
  void aPrepareThatTheLossOfTheClusterCutOffIsRolledBackWithoutARestart() throws Exception {
    failOurPrepare(ReplyCode.CONNECTION_FORCED);

    failAndRecover(true);

    assertThat(theirs.outcome).isEqualTo("rollback");
  }

  @Test
  void aPrepareThatTheStoreFailedStaysUndecided() {
    failOurPrepare(ReplyCode.INTERNAL_ERROR);

    assertThatThrownBy(() -> failAndRecover(true)).hasMessageContaining("only a restart");
    assertThat(theirs.prepared).isNotNull();
  }

  private void failOurPrepare(ReplyCode code) {
    ours.failAt = "prepare";
    ours.failure = new XAException(XAException.XAER_RMFAIL);
    ours.failure.initCause(code.because("of the test"));
  }

  private void failAndRecover(boolean inbound) throws Exception {
    try (BatchIds ids = new BatchIds(folder.resolve("b"))) {
      try (TwoPhases first = new TwoPhases(ours.end(), theirs.end(), ids, inbound, unanswered)) {
        first.begin();
        assertThatThrownBy(() -> first.commit(false)).isInstanceOf(XAException.class);
      }
      new TwoPhases(ours.end(), theirs.end(), ids, inbound, unanswered).begin();
    }
  }

  /** A resource manager with at most one prepared branch, which fails once. */
  private static final class Side {
    String failAt = "";
    XAException failure;
    boolean branchStays;
    Xid prepared;
    String outcome;

    End end() throws Exception {
      XAResource resource =
          fake(XAResource.class, (self, method, arguments) -> call(method.getName(), arguments[0]));
      XASession session = fake(XASession.class, (self, method, arguments) -> resource);
      Connection connection = fake(Connection.class, (self, method, arguments) -> null);
      return End.open(connection, null, () -> session, in -> null, null);
    }

    private Object call(String step, Object xid) throws XAException {
      if (step.equals(failAt)) {
        failAt = "";
        prepared = branchStays ? prepared : null;
        throw failure;
      }
      switch (step) {
        case "prepare" -> {
          prepared = (Xid) xid;
          return XAResource.XA_OK;
        }
        case "recover" -> {
          return prepared == null ? new Xid[0] : new Xid[] {prepared};
        }
        case "commit", "rollback", "forget" -> {
          outcome = prepared == null ? outcome : step;
          prepared = null;
          return null;
        }
        default -> {
          return true;
        }
      }
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
      return type.cast(
          Proxy.newProxyInstance(Side.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
  }
}
