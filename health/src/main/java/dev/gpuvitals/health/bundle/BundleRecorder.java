package dev.gpuvitals.health.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gpuvitals.health.host.Boot;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.Witness;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Notes what checks read through a host root, to save just that. Any thread may read through it. */
public final class BundleRecorder {
    private static final Pattern PROCESS = Pattern.compile("proc/(\\d+)(?:/.*)?", Pattern.DOTALL);
    private static final Pattern POD = Pattern.compile("var/log/pods/[^/]*_([^/_]+)");

    private final Path root;
    private final HostRoot host;

    // Keyed by the path below the root.
    private final NavigableMap<String, Entry> seen = new ConcurrentSkipListMap<>();
    private final Set<String> onlyListed = ConcurrentHashMap.newKeySet();
    private final NavigableMap<String, Content> contents = new ConcurrentSkipListMap<>();
    private final Map<String, byte[]> attached = new ConcurrentHashMap<>();

    private final Set<String> denied = ConcurrentHashMap.newKeySet();

    private final ProcessVisits visits = new ProcessVisits(this::dropIfUnrelated);

    public BundleRecorder(Path hostRoot) {
        root = hostRoot.toAbsolutePath();
        host = new HostRoot(root, new Notes());
    }

    /** The root to run the checks on. */
    public HostRoot host() {
        return host;
    }

    /** Adds a file as it is given, for evidence that does not come through the root's readers. */
    public void attach(String path, byte[] content) {
        attached.put(path.replaceFirst("^/+", ""), content.clone());
    }

    /**
     * Saves a tar.gz that only its owner can read. An existing file is replaced only by a complete bundle.
     *
     * @param notes what the diagnosis needs that no file holds; they come back as {@link Bundle#notes}
     */
    public void write(Path file, Instant capturedAt, Map<String, String> notes) throws IOException {
        try {
            Boot.read(host, capturedAt);
        } catch (AccessDeniedException noted) {
            // The bundle says so, as for any other file that could not be read.
        }
        Map<String, Entry> entries = new TreeMap<>();
        for (String name : onlyListed) {
            // What lies below a process's root is a folder of its mount namespace, and is kept like any other.
            if (!PROCESS.matcher(name).matches() || name.contains("/root/")) {
                entries.put(name, Entry.file(capturedAt, new byte[0]));
            }
        }
        entries.putAll(seen);
        contents.forEach((name, content) -> entries.put(
                name,
                seen.getOrDefault(name, Entry.file(capturedAt, new byte[0]))
                        .with(Scrubber.scrub(content.path(), content.bytes()))));
        attached.forEach((name, content) -> entries.put(name, Entry.file(capturedAt, content)));
        entries.keySet().removeIf(this::isOfUnrelatedProcess);
        dropUnrelatedPods(entries);
        entries.put(Manifest.NAME, Entry.file(capturedAt, new Manifest(capturedAt, notes, denied).encode()));
        TarWriter.write(file, entries);
    }

    /** Every process's name is read, and only those that a check wanted are read further. 1 and 2 show the namespace. */
    private boolean isOfUnrelatedProcess(String name) {
        Matcher process = PROCESS.matcher(name);
        return process.matches()
                && !Set.of("1", "2").contains(process.group(1))
                && !contents.containsKey("proc/" + process.group(1) + "/stat");
    }

    private void dropIfUnrelated(String pid) {
        String folder = "proc/" + pid;
        if (isOfUnrelatedProcess(folder)) {
            seen.remove(folder);
            // '0' follows '/', so these are the names below the folder.
            seen.subMap(folder + "/", folder + "0").clear();
            contents.subMap(folder + "/", folder + "0").clear();
        }
    }

    private void dropUnrelatedPods(Map<String, Entry> entries) {
        String cgroups = entries.entrySet().stream()
                .filter(entry -> entry.getKey().endsWith("/cgroup"))
                .map(entry -> new String(entry.getValue().content(), UTF_8).replace('_', '-'))
                .collect(Collectors.joining());
        entries.keySet().removeIf(name -> {
            Matcher pod = POD.matcher(name);
            return pod.matches() && !seen.containsKey(name) && !cgroups.contains(pod.group(1));
        });
    }

    private String name(Path file) {
        return root.relativize(file).toString();
    }

    /** The path says what kind of file it is, which the end of its links may not. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Content(String path, byte[] bytes) {}

    private final class Notes implements Witness {
        @Override
        public void passed(Path file) {
            String name = name(file);
            Matcher process = PROCESS.matcher(name);
            if (process.matches() && !process.group(1).equals("1")) {
                visits.visit(process.group(1));
            }
            if (!seen.containsKey(name)) {
                Entry.of(file).ifPresent(entry -> seen.put(name, entry));
            }
        }

        @Override
        public void listed(Path folder, List<String> names) {
            String prefix = folder.equals(root) ? "" : name(folder) + "/";
            names.forEach(name -> onlyListed.add(prefix + name));
        }

        @Override
        public void read(String path, Path file, byte[] content) {
            contents.merge(
                    name(file),
                    new Content(path, content.clone()),
                    (first, later) -> later.bytes().length > first.bytes().length ? later : first);
            if (path.matches("/proc/\\d+/stat")) {
                readAgain(path.replace("/stat", "/comm"));
                readAgain(path.replace("/stat", "/cgroup"));
            }
        }

        /** Scans of all processes are not recorded, so what they read of one that is wanted is read again. */
        private void readAgain(String path) {
            try {
                host.value(path);
            } catch (IOException ended) {
                // The bundle then shows it as gone, which it is.
            }
        }

        @Override
        public void denied(String path) {
            denied.add(path);
        }
    }
}
