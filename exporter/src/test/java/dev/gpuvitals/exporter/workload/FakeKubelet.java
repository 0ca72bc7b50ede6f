package dev.gpuvitals.exporter.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.CodedOutputStream;
import dev.gpuvitals.health.testing.GrpcJavaServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/**
 * A gRPC server on a unix socket that answers as the kubelet does. Its replies are built from the API's own field
 * numbers, with the fields that the agent skips, so a slip in the agent's copy of the protocol shows.
 */
final class FakeKubelet implements AutoCloseable {
    private final GrpcJavaServer server;

    FakeKubelet(Path socket, byte[]... pods) throws IOException {
        byte[] reply = join(pods);
        server = new GrpcJavaServer(
                socket, "v1.PodResourcesLister", Map.of("List", GrpcJavaServer.answering(request -> reply)));
    }

    /** A pod of namespace {@code ml} with one container, {@code main}, which has two pinned CPUs. */
    static byte[] pod(String name, byte[]... resources) {
        byte[] cpus = field(3, new byte[] {4, 5});
        return field(1, text(1, name), text(2, "ml"), field(3, text(1, "main"), join(resources), cpus));
    }

    static byte[] devices(String resource, String... ids) {
        byte[] topology = field(3, field(1, new byte[] {8, 1}));
        return field(
                2,
                text(1, resource),
                join(Arrays.stream(ids).map(id -> text(2, id)).toArray(byte[][]::new)),
                topology);
    }

    static byte[] claim(String driver) {
        byte[] cdi = field(1, text(1, "k8s.gpu.nvidia.com/claim=x"));
        return field(
                5,
                text(2, "my-claim"),
                text(3, "ml"),
                field(4, cdi, text(2, driver), text(3, "node"), text(4, "gpu-0")));
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private static byte[] text(int number, String value) {
        return field(number, value.getBytes(UTF_8));
    }

    private static byte[] field(int number, byte[]... parts) {
        byte[] content = join(parts);
        byte[] field = new byte[CodedOutputStream.computeByteArraySize(number, content)];
        try {
            CodedOutputStream.newInstance(field).writeByteArray(number, content);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return field;
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }
}
