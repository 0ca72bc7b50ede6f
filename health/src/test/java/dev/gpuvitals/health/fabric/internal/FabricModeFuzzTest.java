package dev.gpuvitals.health.fabric.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.nio.file.Path;
import java.util.List;

class FabricModeFuzzTest extends FuzzSuite {
    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(FuzzTarget.ofText(
                "fabric-mode",
                FabricModeFuzzTest::theLastSettingWins,
                "# Operating mode\nFABRIC_MODE=1\nFABRIC_MODE_RESTART=0\n",
                " SHARED_FABRIC_MODE = 2 # old\r\n"));
    }

    private static void theLastSettingWins(String config) {
        assertThat(FabricMode.parse(config + "\nFABRIC_MODE=1\n")).isEqualTo(FabricMode.SHARED);
        assertThat(FabricMode.parse(config + "\n#FABRIC_MODE=2\nFABRIC_MODE_RESTART=1\n"))
                .isEqualTo(FabricMode.parse(config));
    }
}
