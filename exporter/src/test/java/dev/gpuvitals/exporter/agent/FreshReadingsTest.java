package dev.gpuvitals.exporter.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FreshReadingsTest {
    private long millis;
    private int asked;
    private final FreshReadings fresh = new FreshReadings(() -> ++asked > 0, () -> millis * 1_000_000);

    private CompletableFuture<?> requestAfter(long wait) {
        millis += wait;
        return fresh.request();
    }

    private void attach() {
        fresh.accept(new SourceEvent.Discovered(SourceKind.NVML, "", List.of()));
    }

    @Test
    void readersThatComeTogetherShareOneRequest() {
        attach();
        assertThat(requestAfter(100)).isDone();
        CompletableFuture<?> first = requestAfter(15_000);
        CompletableFuture<?> second = requestAfter(10);
        assertThat(List.of(first, second)).noneMatch(CompletableFuture::isDone);
        fresh.answered();
        assertThat(List.of(first, second, requestAfter(700))).allMatch(CompletableFuture::isDone);
        assertThat(asked).isEqualTo(1);
        assertThat(requestAfter(50)).isNotDone();
    }

    @Test
    void aSilentSourceIsAskedAgainButNotWaitedFor() {
        attach();
        assertThat(requestAfter(5000)).isNotDone();
        assertThat(requestAfter(5000)).isDone();
        assertThat(asked).isEqualTo(2);
        fresh.answered();
        assertThat(requestAfter(5000)).isNotDone();
    }

    @Test
    void aShortStallIsWaitedOutUnlessTheLastAnswerIsStillFresh() {
        attach();
        assertThat(requestAfter(15_000)).isNotDone();
        assertThat(requestAfter(2500)).isNotDone();
        fresh.answered();
        assertThat(requestAfter(1000)).isNotDone();
        assertThat(requestAfter(1000)).isDone();
    }

    @Test
    void nobodyWaitsForASourceThatIsDown() {
        assertThat(requestAfter(5000)).isDone();
        attach();
        CompletableFuture<?> waiting = requestAfter(5000);
        fresh.accept(new SourceEvent.Down(SourceEvent.Cause.FAILED, "crashed"));
        assertThat(waiting).isDone();
        assertThat(requestAfter(5000)).isDone();
        assertThat(asked).isEqualTo(1);
    }
}
