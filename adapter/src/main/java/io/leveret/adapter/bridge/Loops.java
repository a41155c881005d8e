package io.leveret.adapter.bridge;

import static java.util.Objects.requireNonNullElse;

import io.leveret.broker.message.Address;
import io.leveret.jms.destination.LeveretDestination;
import io.leveret.jms.destination.Location;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses a bridge that would feed itself, as far as the names of its ends show that. */
final class Loops {
  private Loops() {}

  /** Checks a bridge whose other provider is this very broker, with that default vhost. */
  static void refuse(BridgeSpec spec, Destination theirs, String theirVhost) throws JMSException {
    Location near = spec.ours().location();
    Location far = LeveretDestination.from(theirs).location();
    Location source = spec.inbound() ? far : near;
    Location target = spec.inbound() ? near : far;
    if (spec.vhost().equals(requireNonNullElse(far.vhost(), theirVhost)) && feeds(target, source)) {
      throw new JMSException(
          "Its factory '%s' is Leveret's own, so it would carry %s into itself without end. Give it the other provider's factory"
              .formatted(spec.factory(), source.path()));
    }
  }

  private static boolean feeds(Location target, Location source) {
    if (target.isQueue()) {
      return target.address().equals(source.address());
    }
    Address binding = source.isQueue() ? source.binding() : source.address();
    return binding != null
        && binding.exchange().equals(target.entity())
        && matches(binding.routingKey(), target.address().routingKey());
  }

  private static boolean matches(String topicPattern, String key) {
    return ("." + key)
        .matches(
            Stream.of(topicPattern.split("\\.", -1))
                .map(
                    word ->
                        switch (word) {
                          case "#" -> "(\\..*)?";
                          case "*" -> "\\.[^.]*";
                          default -> Pattern.quote("." + word);
                        })
                .collect(Collectors.joining()));
  }
}
