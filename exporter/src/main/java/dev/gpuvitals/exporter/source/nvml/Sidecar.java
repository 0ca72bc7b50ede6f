package dev.gpuvitals.exporter.source.nvml;

import dev.gpuvitals.bindings.nvml.Nvml;
import dev.gpuvitals.bindings.nvml.NvmlException;
import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.health.thread.internal.DaemonThreads;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads NVML on a thread of its own, beside a sampler of either kind. It starts neither the thread nor NVML until a
 * plan asks for its work. Any thread may call it, and no call waits for the driver.
 */
public abstract sealed class Sidecar implements AutoCloseable permits FastLane, ProcessWatch {
    private static final long REOPEN_MILLIS = 30_000;
    private static final long CLOSE_MILLIS = 500;

    /** Compared by identity: the same orders, given again, are new. */
    private static final class Orders {
        final SamplingPlan plan;
        final List<Entity> entities;

        Orders(SamplingPlan plan, List<Entity> entities) {
            this.plan = plan;
            this.entities = List.copyOf(entities);
        }
    }

    private final String name;
    private final String libraryPath;

    // Guarded by this.
    private @Nullable Orders orders;
    private @Nullable Thread thread;
    private boolean closed;

    Sidecar(String name, String libraryPath) {
        this.name = name;
        this.libraryPath = libraryPath;
    }

    abstract boolean isWanted(SamplingPlan plan);

    /** Tells the sink that nothing is read. Any thread calls it, under the lock. */
    abstract void publishOff();

    /** Whether it has so many rounds a second that handing each to another thread would be much of their cost. */
    abstract boolean isFrequent();

    /** Takes new orders. This and the methods below run on one of the sidecar's threads at a time. */
    abstract void prepare(Nvml nvml, SamplingPlan plan, List<Entity> entities);

    /** Does one round, and returns the time of the next on the steady clock. */
    abstract long read(TaskPool pool, long nowMillis);

    /** Sends the results, under the lock, while the orders still stand. */
    abstract void publish();

    /** Call it after each change of plan, and after each list of entities has gone to the sink. */
    public final synchronized void follow(SamplingPlan plan, List<Entity> entities) {
        if (closed) {
            return;
        }
        orders = isWanted(plan) ? new Orders(plan, entities) : null;
        if (orders == null) {
            publishOff();
        } else if (thread == null) {
            thread = new DaemonThreads(name, TaskPool.STACK_BYTES).newThread(this::run);
            thread.start();
        }
        notifyAll();
    }

    /** Call it before a new list of entities goes to the sink. Nothing more is sent until {@link #follow}. */
    public final synchronized void suspend() {
        orders = null;
    }

    private void run() {
        Nvml nvml = null;
        TaskPool pool = new TaskPool(name + "-read");
        try {
            for (Orders current = awaitOrders(); current != null; current = awaitOrders()) {
                nvml = nvml != null ? nvml : attach(current);
                if (nvml != null) {
                    prepare(nvml, current.plan, current.entities);
                    serve(current, pool);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            pool.close();
            if (nvml != null && pool.isIdle()) {
                nvml.close();
            }
        }
    }

    private void serve(Orders current, TaskPool pool) throws InterruptedException {
        TaskPool.Round round = () -> stands(current) && publishAndRest(current, read(pool, ReadTime.steadyMillis()));
        while (round.run()) {
            if (isFrequent() && pool.isIdle()) {
                pool.repeat(round);
            }
        }
    }

    private synchronized boolean stands(Orders current) {
        return orders == current;
    }

    private @Nullable Nvml attach(Orders current) throws InterruptedException {
        try {
            return Nvml.open(libraryPath);
        } catch (NvmlException unusable) {
            synchronized (this) {
                if (orders == current) {
                    publishOff();
                }
                rest(current, ReadTime.steadyMillis() + REOPEN_MILLIS);
            }
            return null;
        }
    }

    private synchronized @Nullable Orders awaitOrders() throws InterruptedException {
        while (orders == null && !closed) {
            wait();
        }
        return orders;
    }

    private synchronized boolean publishAndRest(Orders current, long untilMillis) throws InterruptedException {
        if (orders == current) {
            publish();
        }
        rest(current, untilMillis);
        return orders == current;
    }

    private synchronized void rest(Orders current, long untilMillis) throws InterruptedException {
        for (long left; orders == current && (left = untilMillis - ReadTime.steadyMillis()) > 0; ) {
            wait(left);
        }
    }

    /** Stops sending at once, and gives the thread half a second to let go of NVML. */
    @Override
    public final void close() {
        Thread running;
        synchronized (this) {
            closed = true;
            orders = null;
            running = thread;
            notifyAll();
        }
        try {
            if (running != null) {
                TimeUnit.MILLISECONDS.timedJoin(running, CLOSE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
