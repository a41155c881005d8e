package io.leveret.broker.store.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectWriterTest {
  @TempDir Path folder;

  /** A file that is not there yet makes the direct way fail, so that the usual one must do it. */
  @ParameterizedTest
  @CsvSource({
    "true, 0, 1048576",
    "true, 4095, 2500001",
    "true, 7, 524287",
    "false, 0, 1048576",
    "false, 4095, 2500001"
  })
  void theFileComesOutTheSameEitherWay(boolean exists, int position, int size) throws Exception {
    byte[] expected = random(position + size);
    if (exists) {
      Files.write(folder.resolve("f"), Arrays.copyOf(expected, position));
    } else {
      Arrays.fill(expected, 0, position, (byte) 0);
    }
    try (LocalDisk disk = LocalDisk.open(folder)) {
      disk.write("f", parts(expected, position), position);
    }

    assertThat(Files.mismatch(folder.resolve("f"), Files.write(folder.resolve("g"), expected)))
        .isEqualTo(-1);
  }

  @Test
  void aFileSystemWithoutDirectWritesLeavesTheBuffersAndTheFileAsTheyWere() throws Exception {
    byte[] bytes = random(1 << 20);
    List<ByteBuffer> parts = parts(bytes, 0);
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("z.zip"), Map.of("create", "true"))) {
      Path file = Files.createFile(zip.getPath("f"));

      assertThat(new DirectWriter().tryWrite(file, parts, 0)).isFalse();
      assertThat(parts).isEqualTo(parts(bytes, 0));
      assertThat(Files.size(file)).isZero();
    }
  }

  private static List<ByteBuffer> parts(byte[] bytes, int from) {
    return List.of(
        ByteBuffer.wrap(bytes, from, 13),
        ByteBuffer.allocate(0),
        ByteBuffer.wrap(bytes, from + 13, bytes.length - from - 13));
  }

  private static byte[] random(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
