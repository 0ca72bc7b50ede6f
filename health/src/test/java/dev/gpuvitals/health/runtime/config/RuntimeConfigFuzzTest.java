package dev.gpuvitals.health.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.SimulatedProcesses;
import dev.gpuvitals.health.testing.FuzzSuite;
import dev.gpuvitals.health.testing.FuzzTarget;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The syntax is the libraries' work. These reach what is made of it: imports, merges, tables and handlers. */
class RuntimeConfigFuzzTest extends FuzzSuite {
    private static final String ROOT = "/config";
    private static final String DROP_IN = "\n---\n";

    @Override
    protected List<FuzzTarget> targets(Path scratch) {
        return List.of(
                FuzzTarget.ofText(
                        "toml-configs",
                        text -> toml(scratch, text),
                        "imports = [\"d/*.toml\"]\n" + SimulatedProcesses.CONTAINERD_CONFIG + DROP_IN
                                + "version = 3\ndisabled_plugins = [\"cri\"]\nimports = [\"../config\"]\n",
                        "[crio.runtime]\ndefault_runtime = \"n\"\n[crio.runtime.runtimes.n]\nruntime_path = \"/n\"\n"),
                FuzzTarget.ofText(
                        "json-configs",
                        text -> json(scratch, text),
                        "{\"default-runtime\":\"n\",\"runtimes\":{\"n\":{\"path\":\"nvidia\"}},\"features\":{\"cdi\":true}}",
                        "{\"containerd\":{\"defaultRuntimeName\":\"n\",\"runtimes\":{\"n\":{\"options\":{\"BinaryName\":\"b\"}}}}}",
                        "a: [1]\ndocker: true\n"));
    }

    private static void toml(Path root, String text) throws IOException {
        String[] files = (text + DROP_IN).split(DROP_IN, 3);
        Files.writeString(root.resolve("config"), files[0]);
        Files.writeString(Files.createDirectories(root.resolve("d")).resolve("a.toml"), files[1]);
        Sources sources = new Sources(new HostRoot(root));
        ContainerdConfig containerd = new ContainerdConfig(sources, ROOT, true, "/");
        try {
            for (Dialect dialect : Dialect.values()) {
                assertSound(containerd.read(dialect));
            }
        } catch (FileSystemException unreadableImport) {
            assertThat(unreadableImport.getMessage()).isNotBlank();
        }
        assertSound(CrioConfig.read(sources, ROOT, CommandLine.NONE));
    }

    private static void json(Path root, String text) throws IOException {
        Files.writeString(root.resolve("config"), text);
        assertSound(DockerConfig.read(new Sources(new HostRoot(root)), ROOT, CommandLine.split(text)));
        ReportedConfig.parse(text);
        YamlKey.find(text, "docker");
        assertThat(Dialect.of(text)).isNotEmpty();
    }

    private static void assertSound(Reading reading) {
        if (reading instanceof Reading.Loaded loaded) {
            assertThat(loaded.effective().handlers())
                    .contains(loaded.effective().defaultHandler());
        } else {
            assertThat(((Reading.Refused) reading).problem().edit()).isNotBlank();
        }
    }
}
