package dev.gpuvitals.exporter.source.internal;

import dev.gpuvitals.bindings.dcgm.EngineAddress;
import dev.gpuvitals.health.host.HostRoot;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The command line and environment of a child that calls NVIDIA's code: this JVM, made as small as it goes. */
public final class ChildJvm {
    /** One class from each jar that the worker needs. */
    private static final List<String> NEEDED_CLASSES = List.of(
            ChildJvm.class.getName(), EngineAddress.class.getName(), HostRoot.class.getName(), "com.sun.jna.Platform");

    private static final List<String> FLAGS = List.of(
            "-XX:+UseSerialGC",
            "-Xms4m",
            "-Xmn1m",
            "-Xmx24m",
            "-XX:TieredStopAtLevel=1",
            "-XX:CICompilerCount=1",
            "-XX:CompileThresholdScaling=2",
            "-XX:ReservedCodeCacheSize=16m",
            "-XX:-UsePerfData",
            // Hands back what the compiler and DCGM's start-up freed. Java has it from 17.0.9.
            "-XX:+IgnoreUnrecognizedVMOptions",
            "-XX:TrimNativeHeapInterval=20000",
            // At its fixed address the class archive is shared with the agent; moved, it is a copy.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:ArchiveRelocationMode=0",
            // Two of Java's threads would otherwise wake five times a second, to find nothing to do.
            "-XX:GuaranteedSafepointInterval=30000",
            "-XX:AsyncDeflationInterval=30000",
            "-XX:StringTableSize=2048",
            "-XX:+DisableAttachMechanism",
            "-XX:+ExitOnOutOfMemoryError",
            // Embedded DCGM works on its caller's stack, and overruns 256 KB.
            "-Xss2m",
            // A crash loop must not fill a disk.
            "-XX:+ErrorFileToStderr",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:+DisplayVMOutputToStderr",
            // Java's warnings would go to standard output, which is the pipe.
            "-Xlog:disable",
            "-Xlog:all=warning,cds*=off:stderr",
            // Libraries are named by path. Without this, JNA runs ldconfig to list the system's.
            "-Djna.platform.library.path=");

    private static final List<String> INHERITED_PROPERTIES =
            List.of("java.io.tmpdir", "jna.tmpdir", "jna.boot.library.path");

    /** These are meant for the agent: a second JVM would clash over a debugger's port or a log file. */
    private static final List<String> JVM_VARIABLES = List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private ChildJvm() {}

    public static ProcessBuilder of(List<String> options, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        command.addAll(List.of("-cp", classPath()));
        if (Runtime.version().feature() >= 24) {
            command.add("--enable-native-access=ALL-UNNAMED");
        }
        for (String name : INHERITED_PROPERTIES) {
            if (System.getProperty(name) != null) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.addAll(options);
        System.getProperty("gpuvitals.worker.options", "")
                .lines()
                .filter(line -> !line.isBlank())
                .forEach(command::add);
        command.add(mainClass);
        command.addAll(arguments);

        ProcessBuilder builder = new ProcessBuilder(command);
        Map<String, String> environment = builder.environment();
        JVM_VARIABLES.forEach(environment::remove);
        environment.putIfAbsent("MALLOC_ARENA_MAX", "1");
        // Embedded DCGM polls /dev/kmsg 200 times a second, and goes blind for good on any Xid 119 since boot. The
        // agent reads that log itself, so DCGM is given a name that cannot be opened.
        environment.put("__DCGM_TEST_KMSG_FILENAME__", "/proc/self/no-kernel-log");
        // Its hang detector wakes two threads 100 times a second, a third of all its cost. The worker has its own.
        environment.put("DCGM_HANGDETECT_DISABLE", "1");
        return builder;
    }

    /** Only the jars that the worker needs: indexing the agent's hundred others would cost it 5 MB. */
    private static String classPath() {
        Stream<String> jars = NEEDED_CLASSES.stream().map(ChildJvm::origin);
        Stream<String> folders = Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> !entry.isEmpty() && Files.isDirectory(Path.of(entry)))
                .map(entry -> Path.of(entry).toAbsolutePath().toString());
        return Stream.concat(jars, folders).distinct().collect(Collectors.joining(":"));
    }

    private static String origin(String className) {
        try {
            Class<?> uninitialised = Class.forName(className, false, ChildJvm.class.getClassLoader());
            return Path.of(uninitialised
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (ClassNotFoundException | URISyntaxException broken) {
            throw new IllegalStateException("the installation lacks " + className, broken);
        }
    }
}
