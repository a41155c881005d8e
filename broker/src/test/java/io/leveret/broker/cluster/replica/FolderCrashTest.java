package io.leveret.broker.cluster.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.leveret.broker.cluster.PowerCuts;
import io.leveret.broker.message.Address;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.Message;
import io.leveret.broker.message.MessageProperties;
import io.leveret.broker.simulation.FaultyDisk;
import io.leveret.broker.simulation.QuietLog;
import io.leveret.broker.store.Changes;
import io.leveret.broker.store.StreamStep;
import io.leveret.broker.store.stream.Checkpoint;
import io.leveret.broker.store.stream.StreamLog;
import io.leveret.broker.store.stream.StreamStart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A follower applies entries, and copies the leader's folder, between power cuts. */
@ExtendWith(QuietLog.class)
class FolderCrashTest {
  private static final long QUEUE = 1;
  private static final long STREAM = 2;
  private static final long SEGMENT_BYTES = 300;

  @Test
  void itHasExactlyTheDataOfAnEntryThatIsNoOlderThanItsLastSync() {
    PowerCuts.survive(Follower::new, 15);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SteppedJournal.sync < Folder.sync < FolderCrashTest",
        "SteppedJournal.sync < Folder.sync < Folder.apply",
        "StreamLog.sync < StreamMirror.append",
        "sync < Backfill.download",
        "sync < FolderSwap.commit",
        "sync < FolderSwap.clear",
        "sync < FolderSwap.move"
      })
  void itFailsWithoutTheSync(String callers) {
    PowerCuts.failWithout(callers, Follower::new);
  }

  @Test
  void aCopyThatDoesNotFitIsNotBegun() throws IOException {
    Follower story = new Follower(1);
    story.restart();
    assertThat(story.copy(10)).isFalse();
    assertThat(story.copy(Long.MAX_VALUE)).isTrue();
  }

  /** The queue's keys, the stream's that are still in the journal, and those that it must keep. */
  private record Data(long head, long tail, long archived, long streamed, long kept) {}

  private static final class Follower extends PowerCuts {
    private final FaultyDisk leadersDisk = new FaultyDisk(random);
    private final Folder leader = new Folder(leadersDisk, options);
    private final List<byte[]> log = new ArrayList<>(List.of(new byte[0]));
    private final List<Data> dataAfter = new ArrayList<>(List.of(new Data(0, 0, 0, 0, 0)));
    private Folder folder;
    private long promised = Folder.BLANK;

    Follower(long seed) throws IOException {
      super(seed);
      leader.rebase(true);
    }

    @Override
    protected void restart() throws IOException {
      folder = new Folder(disk, options);
      assertThat(folder.applied).isGreaterThanOrEqualTo(promised);
      promised = folder.synced;
      if (folder.applied != Folder.BLANK) {
        Data data = dataAfter.get((int) folder.applied);
        assertThat(keys(QUEUE)).isEqualTo(range(data.head, data.tail));
        assertThat(keys(STREAM)).isEqualTo(range(data.archived, data.streamed));
        List<Long> archive = archive();
        assertThat(archive)
            .isEqualTo(range(data.archived - archive.size(), data.archived))
            .hasSizeGreaterThanOrEqualTo((int) (data.archived - data.kept));
      }
    }

    @Override
    protected void step() throws IOException {
      if (folder.applied == Folder.BLANK || random.nextInt(25) == 0) {
        if (copy(Long.MAX_VALUE)) {
          folder.close();
          restart();
        }
      } else if (random.nextInt(12) == 0) {
        folder.sync();
        promised = folder.synced;
        folder.journal.tidy();
      } else {
        if (folder.next() == log.size()) {
          lead();
        }
        folder.apply(log.get((int) folder.next()));
        folder.journal.flush();
      }
    }

    /** Commits one more entry. */
    private void lead() throws IOException {
      Data was = dataAfter.get(dataAfter.size() - 1);
      long head = was.head;
      long tail = was.tail;
      long archived = was.archived;
      long streamed = was.streamed;
      long kept = was.kept;
      Changes changes = new Changes();
      int kind = random.nextInt(10);
      if (kind < 3) {
        changes.append(message(tail), 0, true).addTo(QUEUE, tail++, 0, false);
        changes.append(message(streamed), streamed, true).addTo(STREAM, streamed++, 0, false);
      } else if (kind < 6 && head < tail) {
        changes.remove(QUEUE, head++);
      } else if (kind < 8 && archived < streamed) {
        changes.remove(STREAM, archived, streamed - 1);
        changes.add(new StreamStep.Append(STREAM, SEGMENT_BYTES, List.of()));
        archived = streamed;
      } else if (kind < 9) {
        kept = archived; // A message's time is its offset.
        changes.define(StreamStart.nameFor(STREAM), StreamStart.encode(kept));
        changes.add(new StreamStep.Trim(STREAM, SEGMENT_BYTES, Long.MAX_VALUE, kept));
      }
      byte[] entry = kind < 9 ? Round.encode(List.of(changes)).get(0) : new byte[] {Round.BEGIN};
      log.add(entry);
      dataAfter.add(new Data(head, tail, archived, streamed, kept));
      leader.apply(entry);
    }

    boolean copy(long roomBytes) throws IOException {
      lead();
      Map<String, Long> lengths = new HashMap<>(leader.journal.fileLengths());
      for (String name : leadersDisk.list()) {
        if (StreamLog.isSegment(name)) {
          lengths.put(name, (long) leadersDisk.get(name).length);
        }
      }
      return new Backfill(
              (peer, topic, question) ->
                  completedFuture(
                      new Decoder(donate(new Decoder(question.view()), lengths).view())),
              index -> List.of("leader"))
          .copy(folder.next(), disk, roomBytes, () -> false);
    }

    private Encoder donate(Decoder question, Map<String, Long> lengths) {
      Encoder out = new Encoder();
      if (question.getByte() == Donor.READ) {
        String name = question.getLongString();
        byte[] file = leadersDisk.get(name);
        return out.putLongBytes(
            Arrays.copyOfRange(file, (int) question.getLong(), lengths.get(name).intValue()));
      }
      lengths.forEach((name, length) -> out.putLongString(name).putLong(length));
      return out;
    }

    private List<Long> keys(long list) throws IOException {
      return folder.journal.read(list, 0, Long.MAX_VALUE, Long.MAX_VALUE).stream()
          .map(stored -> number(stored.message()))
          .toList();
    }

    /** Reads the stream's files as a new leader's engine would. */
    private List<Long> archive() throws IOException {
      FaultyDisk files = disk.copy();
      byte[] checkpoint = folder.journal.definition(Checkpoint.nameFor(STREAM));
      StreamLog stream = new StreamLog(files, STREAM, SEGMENT_BYTES);
      stream.recover(
          StreamStart.decode(folder.journal.definition(StreamStart.nameFor(STREAM))),
          checkpoint == null ? Checkpoint.EMPTY : Checkpoint.decode(checkpoint),
          StreamLog.discover(files).getOrDefault(STREAM, List.of()));
      List<Long> found = new ArrayList<>();
      for (StreamLog.Position at = stream.seek(0, 0); at.offset() < stream.nextOffset(); ) {
        StreamLog.Read read = stream.read(at, SEGMENT_BYTES, true);
        read.messages().forEach(next -> found.add(number(next.message())));
        at = read.next();
      }
      return found;
    }

    private static Message message(long number) {
      return new Message(
          Address.of("", "q"), MessageProperties.EMPTY, "%0100d".formatted(number).getBytes(UTF_8));
    }

    private static long number(Message message) {
      return Long.parseLong(new String(message.body(), UTF_8));
    }

    private static List<Long> range(long from, long to) {
      return LongStream.range(from, to).boxed().toList();
    }
  }
}
