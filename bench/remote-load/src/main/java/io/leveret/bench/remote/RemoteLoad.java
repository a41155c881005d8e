package io.leveret.bench.remote;

import jakarta.jms.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import javax.naming.InitialContext;

/** Runs workloads against the provider that the JNDI system properties name. */
public final class RemoteLoad {
  private static final List<Flow> FLOWS =
      List.of(
          new Flow("non-persistent-1K", false, 0, 1, 0, ""),
          new Flow("non-persistent-1K-selector", false, 0, 1, 0, "sequence >= 0"),
          new Flow("non-persistent-1K-topic-4", false, 0, 1, 4, ""),
          new Flow("persistent-1K", true, 0, 1, 0, ""),
          new Flow("persistent-1K-8-senders", true, 0, 8, 0, ""),
          new Flow("persistent-1K-commit-100", true, 100, 1, 0, ""));

  private RemoteLoad() {}

  /** Takes the broker's name, the seconds to warm up and to measure, and any workloads' names. */
  @SuppressWarnings("BanJNDI") // The context is the provider's own table of names.
  public static void main(String[] args) throws Exception {
    ConnectionFactory factory =
        (ConnectionFactory) new InitialContext().lookup("ConnectionFactory");
    List<String> known = FLOWS.stream().map(Flow::name).toList();
    List<String> wanted = args.length > 3 ? List.of(args).subList(3, args.length) : known;
    if (!known.containsAll(wanted)) {
      throw new IllegalArgumentException("The workloads are " + known);
    }
    for (Flow flow : FLOWS) {
      if (wanted.contains(flow.name())) {
        flow.run(factory, Duration.ofSeconds(Long.parseLong(args[1])));
        for (int slice = 0; slice < 3; slice++) {
          long rate = flow.run(factory, Duration.ofSeconds(Long.parseLong(args[2])));
          System.out.println(flow.name() + "\t" + args[0] + "\t" + rate);
        }
      }
    }
  }
}
