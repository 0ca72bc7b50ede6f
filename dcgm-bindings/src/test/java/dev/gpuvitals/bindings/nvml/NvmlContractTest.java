package dev.gpuvitals.bindings.nvml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for any NVML with a healthy GPU. It runs on the double, or on {@code GPU_VITALS_TEST_LIBNVML}. */
class NvmlContractTest {
    private static String library;
    private static Nvml nvml;
    private static Device gpu;

    private final Answer answer = new Answer();

    @BeforeAll
    static void open(@TempDir Path folder) throws NvmlException {
        library = NvmlDouble.realOrBuilt(folder);
        nvml = Nvml.open(library);
        gpu = nvml.device(0);
    }

    @AfterAll
    static void close() {
        nvml.close();
    }

    @Test
    void aGpuIsFoundAgainByItsUuid() throws NvmlException {
        assertThat(nvml.device(gpu.text(Property.UUID))).isEqualTo(gpu);
        assertThat(gpu.text(Property.PCI_BUS_ID)).matches("\\p{XDigit}{8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.0");
        assertThat(nvml.version()).endsWith(gpu.text(Property.DRIVER_VERSION));
        assertThatExceptionOfType(NvmlException.class).isThrownBy(() -> nvml.device(nvml.deviceCount()));
    }

    @ParameterizedTest
    @EnumSource(Query.class)
    void aQueryHasNumbersExactlyWhenItSucceeds(Query query) {
        Status status = gpu.read(query, answer);

        assertThat(status).isIn(Status.OK, Status.UNSUPPORTED, Status.NOT_PERMITTED);
        assertThat(answer.size() > 0).isEqualTo(status == Status.OK);
    }

    @Test
    void memoryAddsUp() {
        assertThat(gpu.read(Query.MEMORY, answer)).isEqualTo(Status.OK);

        long parts = answer.get(1) + answer.get(2) + (answer.size() > 3 ? answer.get(3) : 0);
        assertThat(answer.get(0) - parts).isBetween(-4L << 20, 4L << 20);
        assertThat(answer.get(0)).isGreaterThan(1L << 30);
    }

    @Test
    void thePciIdIsNvidias() {
        assertThat(gpu.read(Query.PCI_IDS, answer)).isEqualTo(Status.OK);
        assertThat(answer.get(0) & 0xFFFF).isEqualTo(0x10DE);
    }

    @Test
    void aBatchReadsTheEnergyCounter() {
        FieldBatch batch = new FieldBatch(2);
        batch.add(1, 0);
        int energy = batch.add(83, 0);
        batch.read(gpu);

        assertThat(batch.status(energy)).isEqualTo(Status.OK);
        assertThat(batch.value(energy)).isPositive();
    }

    @Test
    void aHealthyGpuHasNoXid() throws NvmlException {
        try (XidQueue queue = nvml.xidQueue()) {
            queue.watch(gpu);
            assertThat(queue.poll()).isEmpty();
        }
    }

    @Test
    void partsAndProcessesAreListed() throws NvmlException {
        assertThat(gpu.activeLinks()).isSorted();
        assertThat(gpu.migLayout().slices()).allMatch(slice -> slice.uuid().startsWith("MIG-"));
        assertThat(new ProcessTable(gpu).read()).allMatch(row -> row.pid() > 0);
    }

    @Test
    void closingOneSessionEvenTwiceLeavesAnotherOpen() throws NvmlException {
        Nvml second = Nvml.open(library);
        second.close();
        second.close();

        assertThat(gpu.read(Query.TEMPERATURE, answer)).isEqualTo(Status.OK);
    }
}
