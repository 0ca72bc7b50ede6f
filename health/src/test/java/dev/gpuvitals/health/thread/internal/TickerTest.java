package dev.gpuvitals.health.thread.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gpuvitals.health.thread.internal.LoopHealth.State;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class TickerTest {
    @Test
    @Timeout(60)
    void aJobFailsOrDiesAlone() throws InterruptedException {
        Runner runner = new Runner();
        AtomicInteger deaths = new AtomicInteger();
        CountDownLatch rounds = new CountDownLatch(3);
        try (Ticker ticker = new Ticker(runner, "timer", Duration.ofMillis(1))) {
            ticker.add("dies", () -> {
                throw new AssertionError(deaths.incrementAndGet());
            });
            ticker.add("fails", () -> {
                throw new IllegalStateException();
            });
            ticker.add("works", rounds::countDown);
            rounds.await();

            assertThat(deaths).hasValue(1);
            assertThat(runner.death()).contains("the dies loop has died");
            assertThat(runner.health())
                    .extracting(LoopHealth::name, LoopHealth::state)
                    .containsExactly(
                            tuple("dies", State.DEAD),
                            tuple("fails", State.FAILING),
                            tuple("timer", State.RUNNING),
                            tuple("works", State.RUNNING));
        }
        assertThat(runner.health()).isEmpty();
    }
}
