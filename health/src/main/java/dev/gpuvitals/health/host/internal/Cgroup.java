package dev.gpuvitals.health.host.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a process runs, by its cgroups. A tenant can name groups below its own, but cannot leave its own.
 *
 * @param names the groups on its paths, less those that it shares with process 1: the node may itself be a container
 */
public record Cgroup(List<String> names) {
    /** The systemd cgroup driver writes the UID with underscores. */
    private static final Pattern POD_UID = Pattern.compile("pod(\\p{XDigit}{8}[-_\\p{XDigit}]{24,28})");

    /** From the text of two {@code /proc/PID/cgroup} files, in cgroup v1 or v2. */
    static Cgroup parse(String own, String ofInit) {
        Map<String, List<String>> init = paths(ofInit);
        List<String> names = new ArrayList<>();
        paths(own).forEach((hierarchy, path) -> {
            List<String> base = init.getOrDefault(hierarchy, List.of());
            int shared = 0;
            while (shared < Math.min(base.size(), path.size())
                    && base.get(shared).equals(path.get(shared))) {
                shared++;
            }
            names.addAll(path.subList(shared, path.size()));
        });
        return new Cgroup(names.stream().distinct().toList());
    }

    /** The UID of the outermost pod. */
    Optional<String> pod() {
        return names.stream()
                .map(POD_UID::matcher)
                .filter(Matcher::find)
                .map(uid -> uid.group(1).replace('_', '-'))
                .findFirst();
    }

    Kind kind() {
        for (Kind kind : Kind.values()) {
            if (has(kind.name)) {
                return kind;
            }
        }
        return Kind.SYSTEM;
    }

    boolean has(Pattern name) {
        return names.stream().anyMatch(name.asMatchPredicate());
    }

    private static Map<String, List<String>> paths(String file) {
        Map<String, List<String>> paths = new HashMap<>();
        file.lines()
                .map(line -> line.split(":", 3))
                .filter(fields -> fields.length == 3)
                .forEach(fields -> paths.putIfAbsent(fields[0], List.of(fields[2].split("/", 0))));
        return paths;
    }

    /** The first that names one of a process's groups is its kind. */
    enum Kind {
        /** Of Slurm, PBS, LSF or HTCondor. */
        JOB("slurm(_.*)?|.*slurmstepd\\.scope|job_\\d+|pbs_jobs.*|pbspro.*|lsf|htcondor"),
        POD("kubepods.*|.*" + POD_UID + ".*"),
        /** Runtimes name the group after the container's id, whole or cut. */
        CONTAINER(".*\\p{XDigit}{64}.*|\\p{XDigit}{6,}|(docker|libpod|crio|cri-containerd|nerdctl)-\\p{XDigit}+\\.scope"
                + "|lxc(\\.payload.*)?|machine\\.slice"),
        /** Started by hand. Without Slurm's cgroup plugins, jobs and prologs stay in slurmd's own group. */
        SESSION("user\\.slice|user@\\d+\\.service|session-\\w+\\.scope|slurmd\\.service"),
        /** Started by the init system, or not known. */
        SYSTEM("(?!)");

        private final Pattern name;

        Kind(String name) {
            this.name = Pattern.compile(name);
        }
    }
}
