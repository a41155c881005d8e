package io.leveret.broker.session;

import java.util.HexFormat;

/** An XA branch's id, with its two byte strings in hexadecimal. */
public record BranchId(int formatId, String globalId, String qualifier) {
  public static BranchId of(int formatId, byte[] globalId, byte[] qualifier) {
    HexFormat hex = HexFormat.of();
    return new BranchId(formatId, hex.formatHex(globalId), hex.formatHex(qualifier));
  }

  @Override
  public String toString() {
    return formatId + ":" + globalId + ":" + qualifier;
  }
}
