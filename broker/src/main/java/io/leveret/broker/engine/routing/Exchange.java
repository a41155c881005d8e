package io.leveret.broker.engine.routing;

import static io.leveret.broker.session.ReplyCode.PRECONDITION_FAILED;

import io.leveret.broker.engine.policy.AppliedPolicy;
import io.leveret.broker.engine.queue.Arguments;
import io.leveret.broker.engine.queue.MessageQueue;
import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.message.FieldTable;
import io.leveret.broker.message.Message;
import io.leveret.broker.session.Binding;
import io.leveret.broker.session.ExchangeSpec;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An exchange: its declaration, and the bindings that lead out of it. */
public final class Exchange {
  public static final String ALTERNATE = "alternate-exchange";
  public static final String DELAYED_TYPE = "x-delayed-type";
  private static final String DELAYED = "x-delayed-message";

  private static final String DEDUPLICATING = "x-message-deduplication";

  final BindingTable table;
  volatile @Nullable String alternate;
  private final ExchangeSpec spec;
  private final String description;
  private final Map<Binding, Link> links = new LinkedHashMap<>();
  private final Tally tally = new Tally();
  private volatile AppliedPolicy policy = AppliedPolicy.NONE;
  private @Nullable MessageQueue waitingRoom;

  /** Checks a declaration, and makes an exchange with no bindings. */
  public Exchange(ExchangeSpec spec, String description) {
    this.spec = spec;
    this.description = description;
    Arguments arguments = new Arguments(spec.arguments(), description);
    this.alternate = arguments.exchange(ALTERNATE);
    this.table = table(delays() ? delayedType(spec.arguments()) : spec.type(), arguments);
  }

  /** Fails unless there is such a type of exchange. */
  public static void checkType(String type) {
    if (!type.equals(DELAYED)) {
      table(type, new Arguments(FieldTable.EMPTY, ""));
    }
  }

  private static String delayedType(FieldTable arguments) {
    if (arguments.get(DELAYED_TYPE) instanceof String type && !type.equals(DELAYED)) {
      return type;
    }
    throw PRECONDITION_FAILED.because(
        "Invalid argument, '" + DELAYED_TYPE + "' must be an existing exchange type");
  }

  private static BindingTable table(String type, Arguments arguments) {
    return switch (type) {
      case "direct" -> new DirectTable();
      case "fanout", DEDUPLICATING -> new FanoutTable();
      case "topic" -> new TopicTable();
      case "headers" -> new HeadersTable();
      case "x-consistent-hash" -> new ConsistentHashTable(arguments);
      default ->
          throw PRECONDITION_FAILED.because(
              (type.isEmpty() ? "invalid" : "unknown") + " exchange type '" + type + "'");
    };
  }

  public ExchangeSpec spec() {
    return spec;
  }

  public String description() {
    return description;
  }

  public AppliedPolicy policy() {
    return policy;
  }

  public void setPolicy(AppliedPolicy next) {
    policy = next;
    alternate = (String) next.over(spec.arguments()).get(ALTERNATE);
  }

  /** Takes over a session's counts of its publishes here, and clears them. */
  public void absorb(Tally counted) {
    if (counted.get(Count.PUBLISH) > 0) {
      synchronized (tally) {
        tally.add(counted);
      }
      counted.clear();
    }
  }

  public Tally tally() {
    synchronized (tally) {
      return tally.copy();
    }
  }

  /** Tells whether it holds back messages that have an {@code x-delay} header. */
  public boolean delays() {
    return spec.type().equals(DELAYED);
  }

  /** Tells whether it drops repeats. That is done by a hidden queue, which they pass through. */
  public boolean deduplicates() {
    return spec.type().equals(DEDUPLICATING);
  }

  /** Tells whether a message goes to the waiting room first, and is routed when it comes out. */
  boolean holds(Message message) {
    return delays()
        ? Route.delayMs(message) > 0
        : message.properties().headers().contains(MessageQueue.DUPLICATE_HEADER);
  }

  /** Returns the hidden queue of an exchange that delays or deduplicates. */
  public @Nullable MessageQueue waitingRoom() {
    return waitingRoom;
  }

  /** Must be called before other threads can see the exchange. */
  public void setWaitingRoom(MessageQueue queue) {
    waitingRoom = queue;
  }

  public Collection<Link> links() {
    return links.values();
  }

  public @Nullable Link link(Binding binding) {
    return links.get(binding);
  }

  public void add(Link link) {
    table.add(link);
    links.put(link.binding(), link);
  }

  public void remove(Link link) {
    table.remove(link);
    links.remove(link.binding());
  }
}
