package io.leveret.broker.cluster.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.leveret.broker.message.Encoder;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.security.auth.x500.X500Principal;

/**
 * TLS between nodes, with a key that is made at each start. No authority vouches for it: the nodes
 * sign the certificate that was shown with their {@link Secret}.
 */
final class NodeTls {
  private static final long CLOSE_MS = 250;
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int UTC_TIME = 0x17;
  private static final int SEQUENCE = 0x30;

  private final SslContext answering;
  private final SslContext calling;

  /** Call it on an event loop, since Netty leaves a thread-local behind. */
  NodeTls() throws GeneralSecurityException, SSLException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    KeyPair key = generator.generateKeyPair();
    this.answering = build(SslContextBuilder.forServer(key.getPrivate(), certify(key)));
    this.calling =
        build(
            SslContextBuilder.forClient()
                .trustManager(InsecureTrustManagerFactory.INSTANCE)
                .endpointIdentificationAlgorithm(null));
  }

  SslHandler newHandler(ByteBufAllocator allocator, boolean dials) {
    SslHandler handler = (dials ? calling : answering).newHandler(allocator);
    handler.setCloseNotifyFlushTimeoutMillis(CLOSE_MS);
    return handler;
  }

  private static SslContext build(SslContextBuilder builder) throws SSLException {
    return builder.sslProvider(SslProvider.JDK).protocols("TLSv1.3").build();
  }

  /** The JDK reads certificates but cannot make one. This is the least that RFC 5280 allows. */
  private static X509Certificate certify(KeyPair key) throws GeneralSecurityException {
    byte[] ecdsaWithSha256 = HexFormat.of().parseHex("300a06082a8648ce3d040302");
    byte[] name = new X500Principal("CN=Leveret node").getEncoded();
    byte[] validity =
        der(
            SEQUENCE,
            der(UTC_TIME, "700101000000Z".getBytes(US_ASCII)),
            der(UTC_TIME, "491231235959Z".getBytes(US_ASCII)));
    byte[] serial = der(INTEGER, new byte[] {1});
    byte[] claim =
        der(SEQUENCE, serial, ecdsaWithSha256, name, validity, name, key.getPublic().getEncoded());
    Signature signer = Signature.getInstance("SHA256withECDSA");
    signer.initSign(key.getPrivate());
    signer.update(claim);
    byte[] whole =
        der(SEQUENCE, claim, ecdsaWithSha256, der(BIT_STRING, new byte[1], signer.sign()));
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(whole));
  }

  private static byte[] der(int tag, byte[]... parts) {
    int length = Stream.of(parts).mapToInt(part -> part.length).sum();
    Encoder out = new Encoder().putByte(tag);
    if (length > 0xff) {
      out.putByte(0x82).putShort(length);
    } else {
      (length > 0x7f ? out.putByte(0x81) : out).putByte(length);
    }
    Stream.of(parts).forEach(out::putRaw);
    return out.toBytes();
  }
}
