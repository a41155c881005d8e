package io.leveret.adapter.inflow;

import io.leveret.broker.session.RetryPolicy;
import jakarta.resource.spi.InvalidPropertyException;
import java.time.Duration;

/**
 * How an MDB is fed.
 *
 * @param prefetch what each session fetches ahead from RabbitMQ, or 0 for what the address says
 * @param limitsAttempts whether the MDB asks for a limit, and does not just have the default one
 * @param pauseAfterFailures failures in a row, or 0 never to pause
 */
record MdbConfig(
    boolean topic,
    boolean durable,
    boolean shared,
    boolean useJndi,
    int sessions,
    int batchSize,
    int prefetch,
    RetryPolicy retry,
    boolean limitsAttempts,
    int pauseAfterFailures,
    long pauseMs,
    int transactionTimeoutSeconds) {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final int MANY = 1_000_000;
  private static final String[] REDELIVERIES = {
    "maximumRedeliveries", "endpointExceptionRedeliveryAttempts", "DLQMaxResent"
  };

  static MdbConfig of(Spellings given) throws InvalidPropertyException {
    given.choice("acknowledgeMode", "Auto-acknowledge", "Dups-ok-acknowledge");
    String type =
        given.choice(
            "destinationType",
            "jakarta.jms.Queue",
            "jakarta.jms.Topic",
            "javax.jms.Queue",
            "javax.jms.Topic",
            "Queue",
            "Topic");
    RetryPolicy retry = retry(given);
    boolean batches = given.flag(false, "enableBatch");
    int batchSize =
        (int)
            given.number(
                batches ? given.number(10, 1, 10_000, "maxMessagesPerBatch") : 1,
                1,
                10_000,
                "batchSize");
    return new MdbConfig(
        type != null && type.endsWith("Topic"),
        "Durable".equals(given.choice("subscriptionDurability", "Durable", "NonDurable")),
        given.flag(false, "shareSubscriptions"),
        given.flag(true, "useJndi", "useJNDI"),
        (int) given.number(15, 1, 1_000, "maxSessions", "maxSession", "endpointPoolMaxSize"),
        // A failed batch is retried one by one, which takes a second attempt.
        retry.maxAttempts() == 1 ? 1 : batchSize,
        (int) given.number(0, 0, 65_535, "prefetch"),
        retry,
        retry.maxAttempts() > 0
            && (given.text("maxAttempts") != null || given.text(REDELIVERIES) != null),
        (int) given.number(0, 0, MANY, "pauseAfterFailures"),
        given.number(30_000, 1, DAY_MS, "pauseDuration"),
        (int) given.number(0, 0, MANY, "transactionTimeout"));
  }

  private static RetryPolicy retry(Spellings given) throws InvalidPropertyException {
    // Other providers count redeliveries, with -1 for no limit.
    long redeliveries = given.number(9, -1, MANY, REDELIVERIES);
    long firstMs =
        given.number(
            1_000, 0, DAY_MS, "initialRedeliveryDelay", "endpointExceptionRedeliveryInterval");
    long maxMs = given.number(Math.max(30_000, firstMs), -1, DAY_MS, "maximumRedeliveryDelay");
    double multiplier = given.factor(2, "backOffMultiplier");
    return new RetryPolicy(
        (int) given.number(redeliveries + 1, 0, MANY, "maxAttempts"),
        firstMs,
        given.flag(true, "useExponentialBackOff") ? multiplier : 1,
        maxMs < 0 ? DAY_MS : maxMs);
  }
}
