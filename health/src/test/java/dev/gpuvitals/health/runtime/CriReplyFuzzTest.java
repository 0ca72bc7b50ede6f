package dev.gpuvitals.health.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.gpuvitals.health.runtime.wire.RuntimeCondition;
import dev.gpuvitals.health.runtime.wire.RuntimeStatus;
import dev.gpuvitals.health.runtime.wire.StatusResponse;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

class CriReplyFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(new FuzzTarget("cri-reply", List.of(status(true), status(false)), CriReplyFuzzTest::read));
    }

    /** Either may refuse a damaged reply, but what both the probe and the generated parser take, they read alike. */
    private static void read(byte[] reply) throws IOException {
        try {
            boolean ready = CriConnection.isReady(new ByteArrayInputStream(reply));
            String config = CriConnection.configOf(new ByteArrayInputStream(reply));
            assertThat(CriConnection.versionOf(new ByteArrayInputStream(reply)).config())
                    .isEmpty();
            StatusResponse expected = StatusResponse.parseFrom(reply);
            assertThat(ready)
                    .isEqualTo(expected.getStatus().getConditionsList().stream()
                            .noneMatch(
                                    condition -> condition.getType().equals("RuntimeReady") && !condition.getStatus()));
            assertThat(config).isEqualTo(expected.getInfoOrDefault("config", ""));
        } catch (InvalidProtocolBufferException refused) {
            assertThat(reply).isNotIn(status(true), status(false));
        }
    }

    private static byte[] status(boolean ready) {
        return StatusResponse.newBuilder()
                .setStatus(RuntimeStatus.newBuilder()
                        .addConditions(RuntimeCondition.newBuilder()
                                .setType("RuntimeReady")
                                .setStatus(ready))
                        .addConditions(RuntimeCondition.newBuilder()
                                .setType("NetworkReady")
                                .setReason("NoCni")))
                .putInfo("golang", "\"go1.19\"")
                .putInfo("config", "{\"containerd\":{}}")
                .build()
                .toByteArray();
    }
}
