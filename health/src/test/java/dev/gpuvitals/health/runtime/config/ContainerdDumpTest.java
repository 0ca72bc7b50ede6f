package dev.gpuvitals.health.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.testing.ChildProcess;
import dev.gpuvitals.health.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tomlj.Toml;
import org.tomlj.TomlTable;

/** Compares our reading of generated configs with the installed containerd's own {@code config dump}. */
class ContainerdDumpTest {
    private static final int CONFIGS = Integer.getInteger("gpuvitals.generatedConfigs", 60);
    private static final String ROOT = "/etc/containerd/config.toml";

    @TempDir
    Path folder;

    @Test
    void agreesOnGeneratedConfigs() throws IOException {
        Path containerd = TestServers.require("containerd");
        Dialect dialect =
                Dialect.of(ChildProcess.run(containerd, "--version").orFail()).get(0);
        assumeTrue(!dialect.isV2(), "the dump of 2.x has another layout");
        Set<String> outcomes = new HashSet<>();
        for (int seed = 0; seed < CONFIGS; seed++) {
            Path root = folder.resolve("host" + seed);
            String files = generate(new Random(31L * seed * seed + seed), root);
            ChildProcess.Result dump =
                    ChildProcess.run(ChildProcess.command(containerd, "--config", root + ROOT, "config", "dump")
                            .directory(root.toFile()));

            Reading reading = new ContainerdConfig(new Sources(new HostRoot(root)), ROOT, true, "/").read(dialect);

            assertThat(summary(reading)).as("seed %d%n%s", seed, files).isEqualTo(summary(dump));
            outcomes.add(summary(reading));
        }
        assertThat(outcomes).hasSizeGreaterThan(4).contains("refused");
    }

    private static String summary(Reading reading) {
        if (!(reading instanceof Reading.Loaded loaded)) {
            return "refused";
        }
        Map<String, String> binaries = new TreeMap<>();
        loaded.effective().handlers().forEach(handler -> binaries.put(handler.name(), handler.binary()));
        return loaded.effective().defaultHandler().name() + " of " + binaries;
    }

    /** The dump does not start the CRI plugin, so its one check of the default is made here. */
    private static String summary(ChildProcess.Result dump) {
        if (dump.exitCode() != 0) {
            return "refused";
        }
        TomlTable table = Toml.parse(dump.output().replaceAll("(?m)^time=.*$", ""))
                .getTable(List.of("plugins", ContainerdMerge.V2_CRI, "containerd"));
        TomlTable runtimes = table.getTableOrEmpty("runtimes");
        Map<String, String> binaries = new TreeMap<>();
        runtimes.keySet()
                .forEach(name -> binaries.put(name, runtimes.getString(name + ".options.BinaryName", () -> "")));
        String chosen = table.getString("default_runtime_name");
        return binaries.containsKey(chosen) ? chosen + " of " + binaries : "refused";
    }

    private static String generate(Random random, Path root) throws IOException {
        Path dropIns = Files.createDirectories(root.resolve("etc/containerd/conf.d"));
        String imports = pick(
                random,
                "",
                "'conf.d/a.toml'",
                "'conf.d/b.toml', 'conf.d/a.toml'",
                "'conf.d/*.toml'",
                "'etc/containerd/conf.d/*.toml'",
                "'etc/*/conf.d/[^a]*'",
                "'none/*', 'conf.d/b.toml'",
                "'conf.d/none.toml'");
        Map<Path, String> files = new TreeMap<>();
        files.put(Path.of(root + ROOT), file(random, imports));
        files.put(dropIns.resolve("a.toml"), file(random, pick(random, "", "", "'b.toml'", "'../config.toml'")));
        files.put(dropIns.resolve("b.toml"), file(random, pick(random, "", "", "'a.toml'")));
        for (Map.Entry<Path, String> file : files.entrySet()) {
            Files.writeString(file.getKey(), file.getValue());
        }
        return files.toString();
    }

    private static String file(Random random, String imports) {
        String version = random.nextInt(15) == 0
                ? pick(random, "version = '2'", "version = 2.0", "version = 3", "version = 0", "version = true")
                : pick(random, "version = 2", "version = 2", "version = 2", "", "", "version = 1");
        String plugin = random.nextInt(6) == 0
                ? pick(random, "cri", "cri", "'" + ContainerdMerge.V3_CRI + "'")
                : "'" + ContainerdMerge.V2_CRI + "'";
        String table = "[plugins." + plugin + ".containerd";
        StringBuilder text = new StringBuilder("imports = [" + imports + "]\n")
                .append(random.nextInt(12) == 0 ? "[debug]\n" : "")
                .append(version + "\n");
        if (random.nextInt(4) == 0) {
            return text + pick(random, "", "[plugins." + plugin + ".registry]\n", table + ".runtimes]\n");
        }
        text.append(table + "]\n")
                .append(pick(random, "", "default_runtime_name = 'nvidia'\n", "default_runtime_name = 'runc'\n"));
        for (String name : List.of("runc", "nvidia", random.nextInt(20) == 0 ? "runc" : "other")) {
            if (random.nextInt(4) > 0) {
                text.append(table + ".runtimes." + name + "]\nruntime_type = 'io.containerd.runc.v2'\n")
                        .append(pick(
                                random,
                                "",
                                table + ".runtimes." + name + ".options]\nBinaryName = '/bin/" + name
                                        + random.nextInt(9) + "'\n"));
            }
        }
        return text.toString().replace("\n", pick(random, "\n", "\n", "\r\n", "\r"));
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
