package dev.gpuvitals.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.kernel.LogExplanation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** What {@code explain} does, on a syslog in which one line in a thousand is an Xid. An operation is one megabyte. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@OperationsPerInvocation(LogBenchmark.MEGABYTES)
public class LogBenchmark {
    static final int MEGABYTES = 20;

    private static final String XID =
            "kernel: [8812.31] NVRM: Xid (PCI:0000:3b:00): 31, pid=%d, name=python, Ch 00000008";
    private static final List<String> NOISE = List.of(
            "kubelet[1410]: I0301 10:00:00.123456 1410 reconciler.go:%d] \"Volume detached\" pod=\"ml/train-0\" Node=gpu-node-1",
            "containerd[1342]: time=\"2026-03-01T10:00:00Z\" level=info msg=\"StartContainer for nvidia-%x returns successfully\"",
            "kernel: [8812.30] IPv6: ADDRCONF(NETDEV_CHANGE): cali%x: link becomes ready",
            "systemd[1]: run-containerd-runc-k8s.io-%x.mount: Deactivated successfully.");

    private final byte[] syslog = syslog();

    @Benchmark
    public LogExplanation explain() throws IOException {
        return LogExplanation.of(new ByteArrayInputStream(syslog), Map.of(), false, event -> {});
    }

    private static byte[] syslog() {
        StringBuilder text = new StringBuilder();
        for (int line = 1; text.length() < MEGABYTES * 1_000_000; line++) {
            String form = line % 1000 == 0 ? XID : NOISE.get(line % NOISE.size());
            text.append("Mar  1 10:00:00 gpu-node-1 ")
                    .append(String.format(form, line))
                    .append('\n');
        }
        return Arrays.copyOf(text.toString().getBytes(UTF_8), MEGABYTES * 1_000_000);
    }
}
