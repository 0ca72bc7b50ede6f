package dev.gpuvitals.exporter.source;

import dev.gpuvitals.exporter.pipe.FrameReader;
import dev.gpuvitals.exporter.pipe.GarbageException;
import dev.gpuvitals.exporter.pipe.PlanCodec;
import dev.gpuvitals.exporter.sample.SampleSink;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.source.internal.MemoryUse;
import dev.gpuvitals.health.thread.internal.Runner;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One child process and the two threads that read its pipes. The supervisor's thread calls it. */
final class WorkerProcess implements Worker {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
    private static final long DRAIN_MILLIS = 1000;

    private final Process process;
    private final WorkerConsole console;
    private final Thread frameThread;
    private final Thread consoleThread;
    private final AtomicLong frames = new AtomicLong();
    private volatile boolean ended;
    private volatile boolean saidGoodbye;
    private volatile @Nullable String pipeError;

    /** Starts it. {@code onEnd} runs, on another thread, once its last frame has reached the sink. */
    WorkerProcess(ProcessBuilder command, WorkerConsole console, SampleSink sink, Runnable onEnd, Runner runner)
            throws IOException {
        this.console = console;
        process = command.start();
        frameThread = runner.once("worker-frames", () -> relay(sink, onEnd));
        consoleThread = runner.once("worker-console", () -> console.drain(process.getErrorStream()));
    }

    @Override
    public long pid() {
        return process.pid();
    }

    @Override
    public long frames() {
        return frames.get();
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public void send(SamplingPlan plan) {
        try {
            // In one write, so that no request comes in the middle of it.
            ByteArrayOutputStream message = new ByteArrayOutputStream();
            message.write(PlanCodec.PLAN);
            PlanCodec.write(plan, new DataOutputStream(message));
            message.writeTo(process.getOutputStream());
            process.getOutputStream().flush();
        } catch (IOException dead) {
            LOG.debug("The worker took no plan", dead); // The frame thread reports its end.
        }
    }

    /** Asks for the fields on demand, and tells whether it could. Any thread may call it. */
    boolean refresh() {
        try {
            process.getOutputStream().write(PlanCodec.REFRESH);
            process.getOutputStream().flush();
            return true;
        } catch (IOException dead) {
            return false;
        }
    }

    @Override
    public long heldBytes() {
        return MemoryUse.of(pid()).map(MemoryUse::held).orElse(0L);
    }

    /** The worker stops when its input is closed. */
    @Override
    public void stop() {
        try {
            process.getOutputStream().close();
        } catch (IOException dead) {
            LOG.debug("The worker's input was broken already", dead);
        }
    }

    /** Sends SIGKILL. The pipes stay open, so that an Xid still in them arrives. */
    @Override
    public void kill() {
        process.toHandle().destroyForcibly();
    }

    @Override
    public boolean awaitExit(Duration time) throws InterruptedException {
        if (!process.waitFor(time.toNanos(), TimeUnit.NANOSECONDS)) {
            return false;
        }
        frameThread.join(DRAIN_MILLIS);
        consoleThread.join(DRAIN_MILLIS);
        return true;
    }

    @Override
    public Optional<String> exitReason() throws InterruptedException {
        if (saidGoodbye) {
            return Optional.empty();
        }
        if (pipeError != null) {
            return Optional.of(pipeError);
        }
        if (!awaitExit(Duration.ofMillis(DRAIN_MILLIS))) {
            return Optional.of("the worker closed its pipe");
        }
        int status = process.exitValue();
        String how = status > 128 ? "was killed by signal " + (status - 128) : "crashed with status " + status;
        return Optional.of("the worker " + how + (console.crashText().isEmpty() ? "" : ": " + console.crashText()));
    }

    private void relay(SampleSink sink, Runnable onEnd) {
        try {
            FrameReader reader = new FrameReader(process.getInputStream());
            while (reader.next(sink)) {
                frames.incrementAndGet();
            }
            saidGoodbye = reader.saidGoodbye();
        } catch (GarbageException garbage) {
            pipeError = "the worker wrote garbage: " + garbage.getMessage();
        } catch (IOException | RuntimeException failure) {
            LOG.debug("Relaying the worker's frames failed", failure);
            pipeError = "the worker's frames could not be relayed: " + failure;
        } finally {
            ended = true;
            onEnd.run();
        }
    }
}
