package io.leveret.broker.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.leveret.broker.session.RetryPolicy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerTest {
  @ParameterizedTest
  @CsvSource({
    "no amqp://app:s3c@ret@mq:5672/x here, no amqp://***@mq:5672/x here",
    "bad tcp://mq?user=a&Password=s3cret&ha=true, bad tcp://mq?user=a&Password=***&ha=true",
    "ssl://mq?trustStorePassword=s3cret;a=b, ssl://mq?trustStorePassword=***;a=b",
    "cannot reach tcp://mq:61616 as a@b, cannot reach tcp://mq:61616 as a@b"
  })
  void aPasswordInAProvidersErrorIsHidden(String error, String shown) {
    Worker worker =
        start(
            1,
            () -> {
              throw new IllegalStateException(error);
            });

    await().until(() -> worker.status().state() == Worker.State.ENDED);
    assertThat(worker.status().reason()).isEqualTo(shown);
  }

  @Test
  void aJobIsTriedAgainAfterAnError() {
    AtomicInteger attempts = new AtomicInteger();
    Worker worker =
        start(
            0,
            () -> {
              if (attempts.incrementAndGet() == 1) {
                throw new OutOfMemoryError("for a moment");
              }
            });

    await().until(() -> worker.status().state() == Worker.State.ENDED);
    assertThat(attempts).hasValue(2);
  }

  @Test
  void itEndsEvenIfItsJobCannotTidyUp() {
    Worker worker =
        start(
            0,
            new Worker.Job() {
              @Override
              public void run() {}

              @Override
              public void end() {
                throw new IllegalStateException("the store has stopped");
              }
            });

    await().until(() -> worker.status().state() == Worker.State.ENDED);
  }

  private static Worker start(int maxAttempts, Worker.Job job) {
    Worker worker = new Worker("test-worker", "It", new RetryPolicy(maxAttempts, 1, 1, 1), job);
    worker.start();
    return worker;
  }
}
