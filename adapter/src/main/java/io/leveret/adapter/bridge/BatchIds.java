package io.leveret.adapter.bridge;

import io.leveret.adapter.backend.DurableFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.transaction.xa.Xid;

/**
 * Names a bridge's XA branches. A small file holds the bridge's random identity, so that it leaves
 * alone the branches of a namesake on another server, and then the number of its latest batch.
 */
final class BatchIds implements AutoCloseable {
  private static final int FORMAT = 0x4C564252;
  private static final int IDENTITY_BYTES = 16;

  private final SecureRandom random = new SecureRandom();
  private final byte[] latest = new byte[IDENTITY_BYTES + Long.BYTES];
  private final RandomAccessFile file;

  BatchIds(Path path) throws IOException {
    Files.createDirectories(path.toAbsolutePath().resolveSibling(""));
    file = new RandomAccessFile(path.toFile(), "rw");
    try {
      if (file.read(latest) < latest.length) {
        random.nextBytes(latest);
        write();
        file.getFD().sync();
        DurableFiles.syncName(path);
      }
    } catch (IOException e) {
      try (file) {
        throw e;
      }
    }
  }

  /** Moves on to a new batch. Its number is not synced, as it only saves waiting for a timeout. */
  void advance() throws IOException {
    ByteBuffer.wrap(latest).putLong(IDENTITY_BYTES, random.nextLong());
    write();
  }

  Xid ours() {
    return new Id(latest.clone(), (byte) 1);
  }

  Xid theirs() {
    return new Id(latest.clone(), (byte) 2);
  }

  /** Tells whether it is this bridge's, and on the same side as the model. */
  static boolean isLike(Xid xid, Xid model) {
    byte[] global = xid.getGlobalTransactionId();
    return xid.getFormatId() == FORMAT
        && global.length > IDENTITY_BYTES
        && Arrays.equals(
            global, 0, IDENTITY_BYTES, model.getGlobalTransactionId(), 0, IDENTITY_BYTES)
        && Arrays.equals(xid.getBranchQualifier(), model.getBranchQualifier());
  }

  private void write() throws IOException {
    file.seek(0);
    file.write(latest);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static final class Id implements Xid {
    private final byte[] global;
    private final byte side;

    Id(byte[] global, byte side) {
      this.global = global;
      this.side = side;
    }

    @Override
    public int getFormatId() {
      return FORMAT;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return global.clone();
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {side};
    }
  }
}
