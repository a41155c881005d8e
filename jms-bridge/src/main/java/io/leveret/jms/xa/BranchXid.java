package io.leveret.jms.xa;

import io.leveret.broker.session.BranchId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** An Xid that compares by value, whoever made the original. */
final class BranchXid implements Xid {
  private final int formatId;
  private final byte[] globalId;
  private final byte[] qualifier;
  private final int hash;

  private BranchXid(int formatId, byte[] globalId, byte[] qualifier) {
    this.formatId = formatId;
    this.globalId = globalId;
    this.qualifier = qualifier;
    this.hash = 31 * Arrays.hashCode(globalId) + Arrays.hashCode(qualifier);
  }

  static BranchXid of(@Nullable Xid xid) throws XAException {
    if (xid == null || xid.getGlobalTransactionId() == null) {
      throw ResourceManager.failure(XAException.XAER_INVAL, "The Xid is null");
    }
    return new BranchXid(
        xid.getFormatId(),
        xid.getGlobalTransactionId(),
        Objects.requireNonNullElse(xid.getBranchQualifier(), new byte[0]));
  }

  static BranchXid of(BranchId id) {
    HexFormat hex = HexFormat.of();
    return new BranchXid(id.formatId(), hex.parseHex(id.globalId()), hex.parseHex(id.qualifier()));
  }

  BranchId toBranchId() {
    return BranchId.of(formatId, globalId, qualifier);
  }

  @Override
  public int getFormatId() {
    return formatId;
  }

  @Override
  public byte[] getGlobalTransactionId() {
    return globalId.clone();
  }

  @Override
  public byte[] getBranchQualifier() {
    return qualifier.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BranchXid that
        && formatId == that.formatId
        && Arrays.equals(globalId, that.globalId)
        && Arrays.equals(qualifier, that.qualifier);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return toBranchId().toString();
  }
}
