package io.leveret.broker.management.api;

import io.leveret.broker.engine.stats.Count;
import io.leveret.broker.engine.stats.Tally;
import io.leveret.broker.management.json.JsonObject;
import io.leveret.broker.management.metrics.Sampler;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts with their rates, as RabbitMQ writes them: {@code ack} and {@code ack_details.rate}. */
final class Figures {
  private static final List<Count> UNROUTABLE =
      List.of(Count.DROP_UNROUTABLE, Count.RETURN_UNROUTABLE);

  private record Figure(String name, String details, List<Count> counts) {
    Figure(String name, List<Count> counts) {
      this(name, name + "_details", counts);
    }

    static Figure of(Count count) {
      return new Figure(count.name().toLowerCase(Locale.ROOT), List.of(count));
    }
  }

  private static final List<Figure> QUEUE = figures(Count.DEAD_LETTER);
  private static final List<Figure> SESSION =
      figures(Count.CONFIRM, Count.DROP_UNROUTABLE, Count.RETURN_UNROUTABLE);
  private static final List<Figure> EXCHANGE =
      List.of(
          new Figure("publish_in", List.of(Count.PUBLISH)),
          new Figure("publish_out", List.of(Count.ROUTED)),
          new Figure("unroutable", UNROUTABLE));

  private Figures() {}

  private static List<Figure> figures(Count... own) {
    return Stream.concat(
            Stream.of(new Figure("deliver_get", Count.DELIVERIES)),
            Stream.of(
                    List.of(Count.PUBLISH, Count.ACK, Count.NACK, Count.REDELIVER),
                    Count.DELIVERIES,
                    List.of(own))
                .flatMap(List::stream)
                .map(Figure::of))
        .toList();
  }

  /** Gives null for a queue that nothing has happened to, as most of a long list are. */
  static @Nullable JsonObject ofQueue(Tally tally, Sampler.Growth growth) {
    return tally.events() == 0 ? null : write(QUEUE, tally, List.of(growth));
  }

  static @Nullable JsonObject ofExchange(Tally tally, Sampler.Growth growth) {
    return tally.events() == 0 ? null : write(EXCHANGE, tally, List.of(growth));
  }

  static JsonObject ofSessions(Tally tally, List<Sampler.Growth> growths) {
    return write(SESSION, tally, growths);
  }

  /** Adds the three figures of depth. */
  static JsonObject depth(JsonObject json, long ready, long unacked, List<Sampler.Growth> growths) {
    return json.put("messages", ready + unacked)
        .put("messages_details", rate(growths, growth -> growth.ready() + growth.unacked()))
        .put("messages_ready", ready)
        .put("messages_ready_details", rate(growths, Sampler.Growth::ready))
        .put("messages_unacknowledged", unacked)
        .put("messages_unacknowledged_details", rate(growths, Sampler.Growth::unacked));
  }

  private static JsonObject write(List<Figure> figures, Tally tally, List<Sampler.Growth> growths) {
    JsonObject json = new JsonObject();
    for (Figure figure : figures) {
      json.put(figure.name, tally.get(figure.counts))
          .put(
              figure.details,
              rate(
                  growths,
                  growth ->
                      growth.after().get(figure.counts) - growth.before().get(figure.counts)));
    }
    return json;
  }

  private static JsonObject rate(
      List<Sampler.Growth> growths, ToLongFunction<Sampler.Growth> amount) {
    double rate = 0;
    for (Sampler.Growth growth : growths) {
      rate += growth.perSecond(amount.applyAsLong(growth));
    }
    return JsonObject.of("rate", rate);
  }
}
