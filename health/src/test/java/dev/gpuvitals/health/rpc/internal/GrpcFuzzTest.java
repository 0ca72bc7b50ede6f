package dev.gpuvitals.health.rpc.internal;

import static dev.gpuvitals.health.rpc.internal.ScriptedServer.greeting;
import static dev.gpuvitals.health.rpc.internal.ScriptedServer.ints;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

class GrpcFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        ScriptedServer split = greeting().frame(1, 0x28, 1, new byte[] {1, 0, 0, 0, 0, 9, 0});
        split.frame(9, 4, 1, split.block("grpc-status", "12", "grpc-message", "no%20such"));
        List<byte[]> seeds = Stream.of(
                        greeting()
                                .frame(6, 0, 0, ints(1, 2))
                                .reply(1, new byte[3])
                                .frame(8, 0, 0, ints(9_000))
                                .reply(3, new byte[9]),
                        split.frame(3, 0, 3, ints(7)),
                        greeting()
                                .frame(4, 0, 0, new byte[] {0, 4, 0, 0, 0, 9})
                                .frame(7, 0, 0, ints(1, 0))
                                .reply(1, new byte[0]))
                .map(ScriptedServer::script)
                .toList();
        return List.of(new FuzzTarget("grpc-reply", seeds, GrpcFuzzTest::callTwice));
    }

    /** Whatever a server sends, a call ends in a message or a status. The second request outruns the first window. */
    private static void callTwice(byte[] script) throws IOException {
        ScriptedServer server = new ScriptedServer().raw(script);
        try (GrpcClient client = ScriptedServer.clientOf(server, new ScriptedServer(), new ScriptedServer())) {
            for (int requestBytes : new int[] {0, 70_000}) {
                try {
                    assertThat(ScriptedServer.call(client, new byte[requestBytes]))
                            .hasSizeLessThan(script.length);
                } catch (GrpcException refused) {
                    assertThat(refused.code()).isNotEqualTo(GrpcException.Code.OK);
                }
            }
        }
        assertThat(server.closed).isTrue();
    }
}
