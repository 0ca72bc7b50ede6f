package dev.gpuvitals.bindings.dcgm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Reading DCGM's reply in place; an operation is one value. It lives in this package to reach the flyweight. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(DecodeBenchmark.VALUES)
public class DecodeBenchmark {
    static final int VALUES = 200;

    private final ByteBuffer reply =
            ByteBuffer.allocateDirect(VALUES * FieldValue.BYTES).order(ByteOrder.nativeOrder());
    private final FieldValue value = new FieldValue(reply);

    /** Lays out {@code dcgmFieldValue_v2}: the field at 12, its type at 14, the time at 24 and the value at 32. */
    @Setup
    public void fill() {
        for (int index = 0; index < VALUES; index++) {
            int at = index * FieldValue.BYTES;
            reply.putChar(at + 12, (char) index).putChar(at + 14, index % 4 == 0 ? 'd' : 'i');
            reply.putLong(at + 24, index).putLong(at + 32, index);
        }
    }

    @Benchmark
    public long decode() {
        long sum = 0;
        for (int index = 0; index < VALUES; index++) {
            FieldValue each = value.at(index * FieldValue.BYTES);
            sum += each.field() + each.micros() + (each.kind() == FieldValue.Kind.BLANK ? 0 : each.asLong());
        }
        return sum;
    }
}
