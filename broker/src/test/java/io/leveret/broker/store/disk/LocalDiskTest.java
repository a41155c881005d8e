package io.leveret.broker.store.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalDiskTest {
  @TempDir Path folder;

  @Test
  void aLargeHeapBufferLeavesNoDirectOneOfItsSizeBehind() throws IOException {
    byte[] bytes = new byte[(32 << 20) + 1];
    new Random(1).nextBytes(bytes);
    ByteBuffer back = ByteBuffer.allocate(bytes.length + 1);
    long before = directBytes();
    try (Disk disk = LocalDisk.open(folder);
        DiskFile file = disk.open("file")) {
      file.write(ByteBuffer.wrap(bytes), 3);
      file.read(back, 3);
    }
    assertThat(directBytes() - before).isLessThan(bytes.length / 2);
    assertThat(back.flip().mismatch(ByteBuffer.wrap(bytes))).isEqualTo(-1);
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
