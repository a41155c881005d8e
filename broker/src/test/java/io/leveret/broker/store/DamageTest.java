package io.leveret.broker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.salvage.Salvage;
import io.leveret.broker.session.QueueSpec;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.Node;
import io.leveret.broker.simulation.QuietLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Any damage but a torn tail refuses the start, says where it is, and changes nothing. */
@ExtendWith(QuietLog.class)
class DamageTest {
  private final FaultyDisk disk = new FaultyDisk(new Random(1));
  private Node node;

  @BeforeEach
  void fillThreeSegments() throws IOException {
    node = Node.start(disk);
    node.declare("q");
    for (int i = 0; i < 30; i++) {
      node.send("q", i + "x".repeat(250));
    }
    node.idle();
    assertThat(disk.list()).containsExactly(Segment.name(1), Segment.name(2), Segment.name(3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFlippedBitAnywhereIsFound(boolean stoppedCleanly) throws IOException {
    if (stoppedCleanly) {
      node.stop();
    }
    for (int id = 1; id <= 3; id++) {
      byte[] sound = disk.get(Segment.name(id));
      List<Integer> starts = recordStarts(sound);
      // The markers at the very end hold no data, and damage to them looks like a torn tail.
      int end = starts.get(starts.size() - (id == 3 && stoppedCleanly ? 2 : 1));
      for (int at = 0, record = 0; at < end; at++) {
        record = starts.contains(at) ? at : record;
        FaultyDisk damaged = disk.copy();
        byte[] bytes = sound.clone();
        bytes[at] ^= (byte) (1 << at % 8);
        damaged.put(Segment.name(id), bytes);
        assertRefused(damaged, Segment.name(id) + " at offset " + record + ":");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aMissingSegmentIsNamed(int id) throws IOException {
    disk.delete(Segment.name(id));
    assertRefused(disk, Segment.name(id) + " at offset 0: the file is missing");
  }

  @Test
  void aMissingSegmentAfterACleanStopIsNamed() throws IOException {
    node.stop();
    Node.start(disk).send("q", "in the next run");
    disk.delete(Segment.name(4));
    assertRefused(disk, Segment.name(4) + " at offset 0: the file is missing");
  }

  @Test
  void aFolderWithOnlyItsSparesLeftIsNotTakenForANewOne() throws IOException {
    for (int id = 1; id <= 3; id++) {
      disk.rename(Segment.name(id), "spare-" + id);
    }
    assertRefused(disk, "every segment is missing");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20, SegmentHeader.BYTES, 1000, 4000})
  void aSealedSegmentThatIsCutShortIsNamed(int length) {
    disk.put(Segment.name(2), Arrays.copyOf(disk.get(Segment.name(2)), length));
    assertRefused(disk, Segment.name(2) + " at offset ");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aZeroedSectorIsNamed(int id) {
    byte[] bytes = disk.get(Segment.name(id));
    Arrays.fill(bytes, 512, 1024, (byte) 0);
    disk.put(Segment.name(id), bytes);
    assertRefused(disk, Segment.name(id) + " at offset ");
  }

  @Test
  void aSegmentUnderAnotherNameIsNamed() {
    disk.put(Segment.name(2), disk.get(Segment.name(1)));
    assertRefused(disk, Segment.name(2) + " at offset 0: it holds " + Segment.name(1));
  }

  @Test
  void aNewerFormatIsRefusedUntouched() {
    ByteBuffer file =
        ByteBuffer.wrap(disk.get(Segment.name(3))).putInt(8, SegmentHeader.FORMAT_VERSION + 1);
    CRC32C crc = new CRC32C();
    crc.update(file.slice(0, 40));
    disk.put(Segment.name(3), file.putInt(40, (int) crc.getValue()).array());
    Map<String, ByteBuffer> before = disk.contents();

    assertThatThrownBy(() -> Node.start(disk))
        .isInstanceOf(UnreadableJournalException.class)
        .hasMessageContainingAll(
            Segment.name(3), "format " + (SegmentHeader.FORMAT_VERSION + 1), "newer Leveret")
        .hasMessageNotContaining("salvage");
    assertThat(disk.contents()).isEqualTo(before);
  }

  @Test
  void aDamagedStreamIsNamedToo() throws IOException {
    node.await(
        node.session.declareQueue(QueueSpec.durable("s").withArgument("x-queue-type", "stream")));
    node.send("s", "one", "two");
    node.stop();
    String name =
        disk.list().stream().filter(file -> file.startsWith("stream-")).findFirst().orElseThrow();
    disk.put(name, Arrays.copyOf(disk.get(name), 50));
    assertRefused(disk, name + " at offset 50");
    disk.delete(name);
    assertRefused(disk, name + " at offset 0: the file is missing");
  }

  @Test
  void aStreamWithAFileMissingInTheMiddleIsRefused() throws IOException {
    node.await(
        node.session.declareQueue(
            QueueSpec.durable("s")
                .withArgument("x-queue-type", "stream")
                .withArgument("x-stream-max-segment-size-bytes", 1)));
    node.send("s", "one", "two", "six");
    node.stop();
    List<String> names =
        disk.list().stream().filter(file -> file.matches("stream-.*seg")).sorted().toList();
    disk.delete(names.get(1));

    assertRefused(disk, "the messages from offset 1 to 2 are missing");
  }

  @ParameterizedTest
  @ValueSource(ints = {1 << 20, 300})
  void aStreamsMissingOldestFileIsNotTakenForRetention(int maxBytes) throws IOException {
    node.await(
        node.session.declareQueue(
            QueueSpec.durable("s")
                .withArgument("x-queue-type", "stream")
                .withArgument("x-max-length-bytes", maxBytes)
                .withArgument("x-stream-max-segment-size-bytes", 1)));
    node.send("s", "a", "b", "c", "d", "e", "f");
    node.stop();
    int kept = Node.start(disk.copy()).read("s").size();
    assertThat(kept).isEqualTo(maxBytes == 300 ? 3 : 6);
    String oldest =
        disk.list().stream().filter(file -> file.matches("stream-.*seg")).findFirst().orElseThrow();
    disk.delete(oldest);

    assertRefused(disk, oldest + " at offset 0: the file is missing");
    FaultyDisk saved = new FaultyDisk(new Random(2));
    assertThat(new Salvage(disk).into(saved).findings())
        .singleElement()
        .asString()
        .contains("offsets %d to %d are lost".formatted(6 - kept, 6 - kept));
    assertThat(Node.start(saved).read("s")).hasSize(kept - 1);
  }

  private static void assertRefused(FaultyDisk damaged, String where) {
    Map<String, ByteBuffer> before = damaged.contents();
    assertThatThrownBy(() -> Node.start(damaged))
        .isInstanceOf(UnreadableJournalException.class)
        .hasMessageContainingAll(where, "leveret-broker.jar salvage");
    assertThat(damaged.contents()).isEqualTo(before);
  }

  static List<Integer> recordStarts(byte[] segment) {
    ByteBuffer file = ByteBuffer.wrap(segment);
    List<Integer> starts = new ArrayList<>();
    for (int at = SegmentHeader.BYTES;
        at + RecordType.FRAME_BYTES < segment.length && file.getInt(at) > 0;
        at += RecordType.FRAME_BYTES + file.getInt(at)) {
      starts.add(at);
    }
    return starts;
  }
}
