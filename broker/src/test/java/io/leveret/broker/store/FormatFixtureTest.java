package io.leveret.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.leveret.broker.access.Account;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.session.BranchId;
import io.leveret.broker.session.Delivery;
import io.leveret.broker.session.SubscriptionSpec;
import io.leveret.broker.store.disk.DamagedFile;
import io.leveret.broker.store.disk.Disk;
import io.leveret.broker.store.disk.LocalDisk;
import io.leveret.broker.testing.Local;
import io.leveret.broker.testing.TestBroker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every later version must open these folders. Never regenerate them: a new format gets another.
 */
class FormatFixtureTest {
  private static final Path FORMAT_1 = Path.of("src/test/resources/data-format-1");
  private static final Path TRIMMED = Path.of("src/test/resources/data-format-1-trimmed");

  @RegisterExtension final TestBroker broker = new TestBroker();
  @TempDir Path folder;
  private Path fixture = FORMAT_1;

  @Test
  void theFolderHasEveryRecordTypeAndEveryKindOfDefinition() throws IOException {
    Set<RecordType> types = EnumSet.noneOf(RecordType.class);
    try (Disk disk = open()) {
      for (String name : disk.list().stream().filter(Segment::isName).toList()) {
        try (DamagedFile file = new DamagedFile(disk, name)) {
          DamagedSegment segment =
              new DamagedSegment(file, SegmentHeader.decode(file.at(0, SegmentHeader.BYTES), name));
          ByteBuffer record;
          for (long at = SegmentHeader.BYTES;
              (record = segment.recordAt(at)) != null;
              at += RecordType.FRAME_BYTES + record.remaining()) {
            types.add(RecordType.of(record.get(0)));
          }
        }
      }
      try (Journal journal = new Journal(disk, new JournalOptions(4096, 4096, 0, new Random(1)))) {
        assertThat(
                journal.definitions().keySet().stream()
                    .map(name -> name.replaceAll("^state/\\d+/", "").split("/", 2)[0]))
            .contains(
                "vhost",
                "exchange",
                "queue",
                "binding",
                "queue-ids",
                "branch",
                "user",
                "accounts-seeded",
                "seen",
                "checkpoint");
      }
    }
    assertThat(types).containsAll(EnumSet.range(RecordType.MESSAGE, RecordType.CONTINUED));
  }

  @Test
  void itsMessagesAreAsTheyWere() throws Exception {
    Local local = start();
    Local.Taker orders = local.pull("orders");
    Delivery failed = orders.next();
    Delivery shared = orders.next();
    assertThat(List.of(Local.text(failed), failed.failedAttempts(), failed.redelivered()))
        .isEqualTo(List.of("failed once", 1, true));
    assertThat(List.of(Local.text(shared), shared.failedAttempts(), shared.redelivered()))
        .isEqualTo(List.of("shared", 0, false));
    assertThat(shared.message().address()).isEqualTo(Address.of("events", "order.new"));
    assertThat(shared.message().properties().headers().get("n")).isEqualTo(7);
    assertThat(orders.drain()).isEmpty();
    assertThat(local.pull("copies").drain()).containsExactly("shared");
    assertThat(local.pull("ranked").drain()).containsExactly("high", "low");
    Local.Taker later = local.pull("later");
    assertThat(List.of(later.next(), later.next()))
        .map(Local::text)
        .containsExactlyInAnyOrder("scheduled", "delayed");
    assertThat(
            local
                .subscribe(
                    SubscriptionSpec.of("log", SubscriptionSpec.Mode.PULL)
                        .withArgument("x-stream-offset", 1L))
                .drain())
        .containsExactly("one", "two", "three", "four");
  }

  @Test
  void itsRoutesBranchAndDuplicateWindowStillWork() throws Exception {
    Local local = start();
    local
        .session
        .send(
            new Message(
                Address.of("events", "other"), MessageProperties.EMPTY, "routed".getBytes(UTF_8)),
            true,
            0)
        .join();
    assertThat(local.pull("copies").drain()).containsExactly("shared", "routed");
    assertThatThrownBy(() -> local.session.inspectQueue("gone")).hasMessageContaining("NOT_FOUND");

    local.publish(
        "unique",
        Local.persistent().headers(FieldTable.EMPTY.with("x-deduplication-header", "id-1")),
        "repeat");
    assertThat(local.pull("unique").drain()).containsExactly("original");

    assertThat(local.pull("xa").drain()).isEmpty();
    local.connection.prepared().join().get(new BranchId(1, "01", "02")).commit().join();
    assertThat(local.pull("xa").drain()).containsExactly("produced");
  }

  @Test
  void itsUsersKeepTheirPasswordsAndPermissions() throws IOException {
    start();
    assertThat(broker.broker().administration().vhosts()).containsEntry("tenant", QueueType.QUORUM);
    Account reader = broker.broker().administration().accounts().get("reader");
    assertThat(reader.user().tags()).containsExactly("monitoring");
    assertThat(reader.permissions().get("tenant").read()).hasToString("^c");
    assertThat(reader.topicPermissions().get(new Account.Topic("tenant", "amq.topic")).write())
        .hasToString("^d");
    broker.broker().connector().connect("tenant", "reader", "fixture").close();
  }

  @Test
  void aTrimmedStreamStartsWhereItsRetentionLeftIt() throws Exception {
    fixture = TRIMMED;
    SubscriptionSpec fromFirst =
        SubscriptionSpec.of("log", SubscriptionSpec.Mode.PULL)
            .withArgument("x-stream-offset", "first");
    assertThat(start().subscribe(fromFirst).drain()).containsExactly("m4", "m5", "m6", "m7");

    broker.stop();
    Files.delete(folder.resolve("stream-1-00000000000000000004.seg"));
    assertThatThrownBy(broker::start).hasMessageContaining("stream-1-");
  }

  @AfterEach
  void stopBeforeTheFolderGoes() {
    broker.stop();
  }

  private Local start() throws IOException {
    open().close();
    broker.with("data.dir", folder.toString()).restart();
    return new Local(broker);
  }

  private Disk open() throws IOException {
    try (Stream<Path> files = Files.list(fixture)) {
      for (Path file : files.toList()) {
        Files.copy(file, folder.resolve(file.getFileName()));
      }
    }
    return LocalDisk.open(folder);
  }
}
