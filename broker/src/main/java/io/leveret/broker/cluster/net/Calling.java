package io.leveret.broker.cluster.net;

import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import java.io.IOException;
import java.net.ConnectException;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** The greeting, on the side that dialled. It proves the secret first. */
final class Calling implements Line.Listener {
  private final Line line;
  private final Secret secret;
  private final byte[] hello;
  private final byte[] nonce;
  private final Network.Outcome outcome;
  private byte @Nullable [] challenge;
  private @Nullable Refusal refusal;

  Calling(
      Line line,
      Secret secret,
      Identity self,
      String callee,
      Purpose purpose,
      Network.Outcome outcome) {
    this.line = line;
    this.secret = secret;
    this.hello = self.writeTo(new Encoder().putEnum(purpose).putShortString(callee)).toBytes();
    this.nonce = secret.nonce();
    this.outcome = outcome;
  }

  @Override
  public void frame(Decoder in) {
    if (challenge == null) {
      int version = in.getInt();
      if (version != Network.PROTOCOL) {
        refuse("it speaks cluster protocol " + version + ", and this node " + Network.PROTOCOL);
        return;
      }
      challenge = in.getLongBytes();
      byte[] proof = secret.sign(line, true, challenge, nonce, hello);
      line.send(new Encoder().putLongBytes(nonce).putLongBytes(hello).putLongBytes(proof));
      return;
    }
    byte[] said = in.getLongBytes();
    if (!MessageDigest.isEqual(
        in.getLongBytes(), secret.sign(line, false, challenge, nonce, said))) {
      refuse(Answering.WRONG_SECRET);
      return;
    }
    Decoder verdict = new Decoder(said);
    if (verdict.getBoolean()) {
      line.trust(Identity.read(verdict));
      line.listen(outcome.opened(line));
    } else {
      refuse(verdict.getLongString());
    }
  }

  private void refuse(String reason) {
    refusal = new Refusal(reason);
    line.close();
  }

  @Override
  public void closed() {
    // A plain node that calls one with TLS hears nothing, and the other way round gets no
    // handshake.
    Throwable cause = line.failure();
    boolean garbled = cause != null && !(cause instanceof IOException);
    outcome.failed(
        refusal != null
            ? refusal
            : garbled || line.silentMs() > Network.GREETING_MS / 2
                ? new IOException("it did not greet this one; either all nodes use TLS or none")
                : new ConnectException("it does not answer"));
  }
}
