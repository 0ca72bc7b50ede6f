package dev.gpuvitals.health.rpc.internal;

import static dev.gpuvitals.health.rpc.internal.ScriptedServer.GRPC;
import static dev.gpuvitals.health.rpc.internal.ScriptedServer.call;
import static dev.gpuvitals.health.rpc.internal.ScriptedServer.clientOf;
import static dev.gpuvitals.health.rpc.internal.ScriptedServer.greeting;
import static dev.gpuvitals.health.rpc.internal.ScriptedServer.ints;
import static dev.gpuvitals.health.rpc.internal.ScriptedServer.message;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.gpuvitals.health.rpc.internal.GrpcException.Code;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What servers may send and seldom do. Frame types and flags are RFC 9113's numbers, so a slip in a constant shows. */
class Http2FramesTest {
    private static final byte[] NONE = {};
    private static final byte[] ANSWER = {1, 2, 3};

    @Property(seed = "1", tries = 200)
    void repliesAreTheSameHoweverTheyAreFramed(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        ScriptedServer server = greeting();
        server.readSizes = () -> 1 + random.nextInt(random.nextBoolean() ? 9 : 30_000);
        List<byte[]> replies = new ArrayList<>();
        for (int stream = 1; stream < 12; stream += 2) {
            byte[] reply = new byte[random.nextInt(random.nextBoolean() ? 10 : 40_000)];
            random.nextBytes(reply);
            replies.add(reply);
            // These fill the header table and turn it over.
            String filler = Long.toString(random.nextLong(), 36).repeat(random.nextInt(400));
            scatter(server, random, stream, 0, server.block(GRPC[0], GRPC[1], GRPC[2], GRPC[3], "x-filler", filler));
            byte[] body = message(reply);
            for (int at = 0; at < body.length; ) {
                int end = Math.min(body.length, at + random.nextInt(random.nextBoolean() ? 4 : 16_000));
                distract(server, random, stream);
                padded(server, random, 0, 0, stream, Arrays.copyOfRange(body, at, end));
                at = end;
            }
            scatter(server, random, stream, 1, server.block("grpc-status", "0", "grpc-message", ""));
        }

        GrpcClient client = clientOf(server);
        for (byte[] reply : replies) {
            assertThat(call(client, NONE)).isEqualTo(reply);
        }
    }

    @Property(seed = "2", tries = 100)
    void aReplyThatIsCutOffIsNeverTakenForWhole(@ForAll int position) {
        byte[] whole = greeting().reply(1, ANSWER).script();
        ScriptedServer cut = new ScriptedServer().raw(Arrays.copyOf(whole, Math.floorMod(position, whole.length)));

        assertFails(cut, Code.UNAVAILABLE, "closed the connection");
        assertThat(cut.closed).isTrue();
    }

    static Stream<Arguments> failures() {
        byte[] http1 = "HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(US_ASCII);
        ScriptedServer endless = greeting().frame(1, 0, 1, NONE);
        for (int i = 0; i < 5; i++) {
            endless.frame(9, 0, 1, new byte[16_384]);
        }
        return Stream.of(
                arguments(new ScriptedServer().raw(http1), Code.INTERNAL, "does not speak HTTP/2"),
                arguments(
                        greeting().trailers(1, "grpc-status", "12", "grpc-message", "a+%C3%A9"),
                        Code.UNIMPLEMENTED,
                        "a+é"),
                arguments(greeting().trailers(1, "grpc-status", "99", "grpc-message", "9%"), Code.UNKNOWN, "9%"),
                arguments(greeting().trailers(1, "grpc-status", "0"), Code.INTERNAL, "no message"),
                arguments(
                        greeting().headers(1, ":status", "103").headers(1, ":status", "503"), Code.UNAVAILABLE, "503"),
                arguments(greeting().headers(1, ":status", "404"), Code.UNIMPLEMENTED, "404"),
                arguments(
                        greeting().headers(1, ":status", "200", "content-type", "text/html"), Code.UNKNOWN, "not gRPC"),
                arguments(greeting().frame(3, 0, 1, ints(7)), Code.UNAVAILABLE, "reset"),
                arguments(answered().frame(3, 0, 1, ints(0)), Code.INTERNAL, "reset"),
                arguments(answered().trailers(1, "grpc-status", "10"), Code.ABORTED, "ABORTED"),
                arguments(answered().frame(0, 1, 1, NONE), Code.INTERNAL, "no status"),
                arguments(answered().frame(0, 0, 1, message(NONE)), Code.INTERNAL, "more than one"),
                arguments(answered().headers(1, GRPC), Code.INTERNAL, "twice"),
                arguments(
                        begun(new byte[] {0, 0, 0, 0, 9, 1}).trailers(1, "grpc-status", "0"), Code.INTERNAL, "middle"),
                arguments(begun(new byte[] {0, -1, -1, -1, -1}), Code.RESOURCE_EXHAUSTED, "4294967295"),
                arguments(begun(new byte[] {1, 0, 0, 0, 0}), Code.INTERNAL, "compressed"),
                arguments(begun(new byte[16_385]), Code.INTERNAL, "malformed"),
                arguments(greeting().frame(0, 0, 1, ANSWER), Code.INTERNAL, "no headers"),
                arguments(greeting().frame(7, 0, 0, ints(0, 11)), Code.UNAVAILABLE, "error 11"),
                arguments(greeting().frame(1, 12, 1, new byte[] {9, 0}), Code.INTERNAL, "malformed"),
                arguments(greeting().frame(1, 0, 1, NONE).frame(6, 0, 0, ints(1, 2)), Code.INTERNAL, "malformed"),
                arguments(greeting().frame(1, 4, 1, new byte[] {-60}), Code.INTERNAL, "cannot be decoded"),
                arguments(endless, Code.INTERNAL, "larger than 64 KiB"));
    }

    @ParameterizedTest
    @MethodSource("failures")
    void eachFailureHasItsStatus(ScriptedServer server, Code code, String words) {
        assertFails(server, code, words);
    }

    private static void assertFails(ScriptedServer server, Code code, String words) {
        assertThatExceptionOfType(GrpcException.class)
                .isThrownBy(() -> call(clientOf(server), NONE))
                .withMessageContaining(words)
                .matches(failure -> failure.code() == code, code.name());
    }

    @Test
    void settingsAndPingsAreAnswered() throws IOException {
        ScriptedServer server =
                greeting().frame(4, 1, 0, NONE).frame(6, 0, 0, ints(7, 8)).reply(1, ANSWER);
        call(clientOf(server), NONE);

        assertThat(server.sent(4)).extracting(ScriptedServer.Sent::flags).containsExactly(0, 1);
        assertThat(server.sent(6)).containsExactly(new ScriptedServer.Sent(1, 0, ByteBuffer.wrap(ints(7, 8))));
    }

    /** grpc-go first names the highest stream there can be, and answers what was on its way. */
    @Test
    void aGracefulGoodbyeLetsTheCallEndAndTheNextOneConnects() throws IOException {
        ScriptedServer old =
                greeting().frame(7, 0, 0, ints(Integer.MAX_VALUE, 0)).reply(1, ANSWER);
        GrpcClient client = clientOf(old, greeting().reply(1, NONE));

        assertThat(call(client, NONE)).isEqualTo(ANSWER);
        assertThat(old.closed).isTrue();
        assertThat(call(client, NONE)).isEmpty();
    }

    @Test
    void aKeptConnectionThatWasClosedCostsNoCall() throws IOException {
        GrpcClient client = clientOf(
                greeting().reply(1, ANSWER),
                greeting().reply(1, ANSWER).frame(7, 0, 0, ints(1, 0)),
                greeting().reply(1, ANSWER).frame(3, 0, 3, ints(7)),
                greeting().reply(1, ANSWER));
        for (int i = 0; i < 4; i++) {
            assertThat(call(client, NONE)).isEqualTo(ANSWER);
        }
    }

    @Test
    void aReplyIsReadThoughTheServerNoLongerListens() throws IOException {
        ScriptedServer server = greeting().reply(1, ANSWER);
        server.refusesWrites = true;

        assertThat(call(clientOf(server), NONE)).isEqualTo(ANSWER);
    }

    @Test
    void aRequestStaysInsideAWindowThatShrinks() {
        ScriptedServer server = new ScriptedServer()
                .frame(
                        4,
                        0,
                        0,
                        ByteBuffer.allocate(6)
                                .putShort((short) 4)
                                .putInt(65_000)
                                .array())
                .frame(8, 0, 0, ints(1_000_000))
                .frame(8, 0, 1, ints(1_000))
                .trailers(1, "grpc-status", "8");

        assertThatExceptionOfType(GrpcException.class)
                .isThrownBy(() -> call(clientOf(server), new byte[200_000]))
                .withMessage("RESOURCE_EXHAUSTED");
        assertThat(server.sent(0).stream()
                        .mapToInt(data -> data.payload().remaining())
                        .sum())
                .isEqualTo(66_000);
        assertThat(server.closed).isTrue();
    }

    private static ScriptedServer answered() {
        return begun(message(ANSWER));
    }

    private static ScriptedServer begun(byte[] body) {
        return greeting().headers(1, GRPC).frame(0, 0, 1, body);
    }

    /** Sends a header block in pieces, of which the first may have a priority. */
    private static void scatter(ScriptedServer server, Random random, int stream, int endStream, byte[] block) {
        int at = random.nextInt(block.length + 1);
        int priority = random.nextBoolean() ? 5 : 0;
        byte[] first = ByteBuffer.allocate(priority + at)
                .position(priority)
                .put(block, 0, at)
                .array();
        padded(server, random, 1, endStream | (priority > 0 ? 0x20 : 0) | (at == block.length ? 4 : 0), stream, first);
        while (at < block.length) {
            int end = at + random.nextInt(block.length - at + 1);
            server.frame(9, end == block.length ? 4 : 0, stream, Arrays.copyOfRange(block, at, end));
            at = end;
        }
    }

    private static void padded(ScriptedServer server, Random random, int type, int flags, int stream, byte[] bytes) {
        if (random.nextBoolean()) {
            server.frame(type, flags, stream, bytes);
        } else {
            int padding = random.nextInt(256);
            ByteBuffer payload = ByteBuffer.allocate(1 + bytes.length + padding);
            server.frame(
                    type,
                    flags | 8,
                    stream,
                    payload.put((byte) padding).put(bytes).array());
        }
    }

    private static void distract(ScriptedServer server, Random random, int stream) {
        switch (random.nextInt(8)) {
            case 0 -> server.frame(6, 0, 0, ints(1, 2));
            case 1 -> server.frame(8, 0, random.nextBoolean() ? 0 : stream, ints(5));
            case 2 -> server.frame(4, 0, 0, new byte[] {0x7f, 0, 0, 0, 0, 1});
            case 3 -> server.frame(0xee, 0xff, stream, new byte[random.nextInt(20)]);
            case 4 -> server.frame(2, 0, stream, new byte[5]);
            case 5 -> server.frame(stream > 1 ? 3 : 8, 0, 1, ints(8));
            default -> {}
        }
    }
}
