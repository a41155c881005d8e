package io.leveret.broker.cluster.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.leveret.broker.message.Encoder;
import io.netty.handler.ssl.SslHandler;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * Proves that a node knows the cluster's secret, without sending it. A proof covers both sides'
 * random numbers and the TLS certificate, so it is of no use on another connection.
 */
final class Secret {
  private static final String ALGORITHM = "HmacSHA256";
  private static final int NONCE_BYTES = 32;

  private final SecretKeySpec key;
  private final SecureRandom random = new SecureRandom();

  Secret(String text) {
    this.key = new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM);
  }

  byte[] nonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return nonce;
  }

  /**
   * Signs what one side says.
   *
   * @param byCaller whether that is the side that dialled
   */
  byte[] sign(Line line, boolean byCaller, byte[] challenge, byte[] nonce, byte[] said) {
    try {
      Encoder signed = new Encoder().putBoolean(byCaller).putLongBytes(certificate(line));
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac.doFinal(
          signed.putLongBytes(challenge).putLongBytes(nonce).putLongBytes(said).toBytes());
    } catch (GeneralSecurityException | SSLPeerUnverifiedException e) {
      throw new IllegalStateException("Cannot sign a greeting: " + e.getMessage(), e);
    }
  }

  private static byte[] certificate(Line line)
      throws GeneralSecurityException, SSLPeerUnverifiedException {
    SslHandler tls = line.channel.pipeline().get(SslHandler.class);
    if (tls == null) {
      return new byte[0];
    }
    SSLSession session = tls.engine().getSession();
    return (tls.engine().getUseClientMode()
            ? session.getPeerCertificates()
            : session.getLocalCertificates())
        [0].getEncoded();
  }
}
