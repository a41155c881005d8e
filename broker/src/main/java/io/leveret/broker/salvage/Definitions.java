package io.leveret.broker.salvage;

import static java.util.Objects.requireNonNull;

import io.leveret.broker.engine.Engine;
import io.leveret.broker.engine.queue.QueueType;
import io.leveret.broker.engine.topology.Catalog;
import io.leveret.broker.message.Decoder;
import io.leveret.broker.message.Encoder;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.store.Changes;
import io.leveret.broker.util.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The definitions that were saved, and the changes that fill the holes between them. */
final class Definitions {
  private static final String QUEUE_IDS = "queue-ids";
  private static final String SEEDED = "accounts-seeded";
  private static final int MAX_PRIORITY = 255;

  private record Name(String vhost, String name) {
    @Override
    public String toString() {
      return "'" + Text.printable(name) + "' in vhost '" + Text.printable(vhost) + "'";
    }
  }

  private record Queue(Name name, boolean isStream) {}

  final NavigableMap<String, byte[]> all;
  final Consumer<String> report;
  private final Changes changes;
  private final NavigableMap<Long, Queue> queues = new TreeMap<>();
  private final Map<Name, Long> waitingRoomsByExchange = new HashMap<>();

  Definitions(NavigableMap<String, byte[]> all, Changes changes, Consumer<String> report) {
    this.all = all;
    this.changes = changes;
    this.report = report;
    Catalog.under("queue/", all)
        .forEach(
            in -> {
              Name name = new Name(in.getLongString(), in.getLongString());
              in.getBoolean();
              in.getTable();
              boolean isStream = in.getLongString().equals(QueueType.STREAM.toString());
              queues.put(in.getLong(), new Queue(name, isStream));
            });
    Catalog.under("exchange/", all)
        .forEach(
            in -> {
              Name name = new Name(in.getLongString(), in.getLongString());
              in.getLongString();
              in.getShort(); // Two flags.
              in.getTable();
              waitingRoomsByExchange.put(name, in.getLong());
            });
  }

  /** Returns a copy of those whose names have a prefix. */
  Map<String, byte[]> under(String prefix) {
    return new TreeMap<>(all.subMap(prefix, prefix + Character.MAX_VALUE));
  }

  void define(String name, byte[] value) {
    all.put(name, value);
    changes.define(name, value);
  }

  int queueCount() {
    return queues.size();
  }

  /** Returns how to call each stream, by its id. */
  Map<Long, String> streams() {
    Map<Long, String> streams = new TreeMap<>();
    queues.forEach(
        (id, queue) -> {
          if (queue.isStream) {
            streams.put(id, "Stream " + queue.name);
          }
        });
    return streams;
  }

  /**
   * Makes them something that a broker can open, and loses no message for want of a queue.
   *
   * @param inUse the ids of the queues that have messages in the journal
   * @param withFiles the ids of the streams that have files
   */
  void repair(Set<Long> inUse, Set<Long> withFiles) {
    Set<Name> names = new HashSet<>();
    for (long id : List.copyOf(queues.descendingKeySet())) {
      Queue queue = requireNonNull(queues.get(id));
      if (!names.add(queue.name)) {
        adopt(
            id,
            queue.name.vhost,
            queue.isStream,
            "The deletion of an earlier queue " + queue.name + " is lost");
      }
    }
    Set<Long> owners = new TreeSet<>(inUse);
    owners.addAll(withFiles);
    owners.removeAll(queues.keySet());
    owners.removeAll(Set.copyOf(waitingRoomsByExchange.values()));
    owners.forEach(
        id ->
            adopt(
                id,
                Engine.DEFAULT_VHOST,
                withFiles.contains(id),
                "The definition of queue number " + id + " is lost"));
    dropLooseBindings(names);
    restoreVhosts();
    claimIds();
    if (under("user/").isEmpty()) {
      all.remove(SEEDED);
      changes.undefine(SEEDED);
      report.accept("No user is left, so the next start creates the default one.");
    } else {
      define(SEEDED, new byte[] {1});
    }
  }

  private void adopt(long id, String vhost, boolean isStream, String why) {
    Name name = new Name(vhost, "salvaged-" + id);
    // Its messages may be filed under any priority.
    FieldTable arguments =
        isStream ? FieldTable.EMPTY : FieldTable.EMPTY.with("x-max-priority", MAX_PRIORITY);
    define(
        "queue/" + id,
        new Encoder()
            .putLongString(vhost)
            .putLongString(name.name)
            .putBoolean(false)
            .putTable(arguments)
            .putLongString((isStream ? QueueType.STREAM : QueueType.CLASSIC).toString())
            .putLong(id)
            .toBytes());
    queues.put(id, new Queue(name, isStream));
    report.accept(why + ". Its messages are in " + (isStream ? "stream " : "queue ") + name + ".");
  }

  private void dropLooseBindings(Set<Name> queueNames) {
    under("binding/")
        .forEach(
            (definition, value) -> {
              Decoder in = new Decoder(value);
              Name source = new Name(in.getLongString(), in.getLongString());
              Name destination = new Name(source.vhost, in.getLongString());
              if (!isExchange(source)
                  || !(in.getBoolean()
                      ? isExchange(destination)
                      : queueNames.contains(destination))) {
                changes.undefine(definition);
                report.accept(
                    "A binding from "
                        + source
                        + " to "
                        + destination
                        + " is dropped, as one of the two is lost.");
              }
            });
  }

  private boolean isExchange(Name name) {
    return name.name.startsWith("amq.") || waitingRoomsByExchange.containsKey(name);
  }

  private void restoreVhosts() {
    Set<String> needed =
        new TreeSet<>(under("vhost/").isEmpty() ? Set.of(Engine.DEFAULT_VHOST) : Set.of());
    Stream.of("exchange/", "queue/", "binding/")
        .flatMap(prefix -> Catalog.under(prefix, all))
        .forEach(in -> needed.add(in.getLongString()));
    for (String vhost : needed) {
      if (!all.containsKey("vhost/" + vhost)) {
        define(
            "vhost/" + vhost,
            new Encoder()
                .putLongString(vhost)
                .putLongString(QueueType.CLASSIC.toString())
                .toBytes());
        report.accept(
            "The definition of vhost '"
                + Text.printable(vhost)
                + "' is lost. It is made anew, with classic as its default queue type.");
      }
    }
  }

  /** No new queue may get the id of an old one. */
  private void claimIds() {
    byte[] claimed = all.get(QUEUE_IDS);
    long highest =
        Stream.concat(queues.keySet().stream(), waitingRoomsByExchange.values().stream())
            .reduce(claimed == null ? 0 : new Decoder(claimed).getLong(), Math::max);
    define(QUEUE_IDS, new Encoder().putLong(highest).toBytes());
  }
}
