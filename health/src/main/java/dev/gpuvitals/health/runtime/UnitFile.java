package dev.gpuvitals.health.runtime;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.runtime.config.CommandLine;
import java.io.IOException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The command that systemd would start a daemon with, for when that daemon is not running. */
final class UnitFile {
    /** Highest precedence first. */
    private static final List<String> FOLDERS = List.of(
            "/etc/systemd/system/",
            "/run/systemd/system/",
            "/usr/local/lib/systemd/system/",
            "/usr/lib/systemd/system/",
            "/lib/systemd/system/");

    private UnitFile() {}

    /** Of the first of these units that has one. Variables are not expanded. */
    static CommandLine execStart(HostRoot host, List<String> units) throws IOException {
        for (String unit : units) {
            // The unit's own file has the empty name, so it sorts before its drop-ins.
            Map<String, String> files = new TreeMap<>();
            for (String folder : FOLDERS) {
                String service = folder + unit + ".service";
                if (isFile(host, service)) {
                    files.putIfAbsent("", service);
                }
                for (String name : host.list(service + ".d")) {
                    if (name.endsWith(".conf") && isFile(host, service + ".d/" + name)) {
                        files.putIfAbsent(name, service + ".d/" + name);
                    }
                }
            }
            String command = "";
            for (String file : files.values()) {
                command = host.text(file)
                        .orElse("")
                        .replaceAll("\\\\\r?\n", " ")
                        .lines()
                        .map(String::strip)
                        .filter(line -> line.startsWith("ExecStart="))
                        .reduce(command, (earlier, later) -> later);
            }
            if (!command.isEmpty()) {
                return CommandLine.split(command);
            }
        }
        return CommandLine.NONE;
    }

    /** A masked unit is a link to {@code /dev/null}. */
    private static boolean isFile(HostRoot host, String path) throws IOException {
        return host.attributes(path).filter(BasicFileAttributes::isRegularFile).isPresent();
    }
}
