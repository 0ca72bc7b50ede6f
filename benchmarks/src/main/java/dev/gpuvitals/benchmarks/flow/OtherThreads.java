package dev.gpuvitals.benchmarks.flow;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.LongStream;

/** What every live thread but the caller's has used so far. */
final class OtherThreads {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private OtherThreads() {}

    static long allocatedBytes() {
        return ids().map(THREADS::getThreadAllocatedBytes).sum();
    }

    static long cpuNanos() {
        return ids().map(THREADS::getThreadCpuTime).sum();
    }

    private static LongStream ids() {
        long own = Thread.currentThread().getId();
        return Arrays.stream(THREADS.getAllThreadIds()).filter(id -> id != own);
    }
}
