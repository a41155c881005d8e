package io.leveret.broker.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** One ASN.1 value: just enough to unwrap the key formats that the JDK does not read. */
final class Der {
  static final int INTEGER = 0x02;
  static final int OCTETS = 0x04;
  static final int OID = 0x06;
  static final int SEQUENCE = 0x30;

  final int tag;
  final byte[] content;

  Der(int tag, byte[] content) {
    this.tag = tag;
    this.content = content;
  }

  /** Reads a value. Bytes that are not one throw a RuntimeException. */
  static Der read(byte[] bytes) {
    return read(ByteBuffer.wrap(bytes));
  }

  static Der oid(String hex) {
    return new Der(OID, HexFormat.of().parseHex(hex));
  }

  static Der sequence(Der... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    for (Der part : parts) {
      content.writeBytes(part.encoded());
    }
    return new Der(SEQUENCE, content.toByteArray());
  }

  List<Der> parts() {
    List<Der> parts = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(content); in.hasRemaining(); ) {
      parts.add(read(in));
    }
    return parts;
  }

  Der part(int index) {
    return parts().get(index);
  }

  String hex() {
    return HexFormat.of().formatHex(content);
  }

  int number() {
    return new BigInteger(content).intValueExact();
  }

  byte[] encoded() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    int lengthBytes = (Integer.SIZE - Integer.numberOfLeadingZeros(content.length) + 7) / 8;
    if (content.length < 0x80) {
      out.write(content.length);
    } else {
      out.write(0x80 | lengthBytes);
      for (int i = lengthBytes - 1; i >= 0; i--) {
        out.write(content.length >> (8 * i));
      }
    }
    out.writeBytes(content);
    return out.toByteArray();
  }

  private static Der read(ByteBuffer in) {
    int tag = Byte.toUnsignedInt(in.get());
    int first = Byte.toUnsignedInt(in.get());
    int length = first < 0x80 ? first : 0;
    for (int left = first - 0x80; left > 0; left--) {
      length = length << 8 | Byte.toUnsignedInt(in.get());
    }
    if (length > in.remaining()) {
      throw new IllegalArgumentException("a value is cut short");
    }
    byte[] content = new byte[length];
    in.get(content);
    return new Der(tag, content);
  }
}
