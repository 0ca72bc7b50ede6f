package dev.gpuvitals.health.runtime.config;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.PatternSyntaxException;

/** Finds containerd's config files in the order it loads them: breadth first, globs by name, each file once. */
final class ContainerdFiles {
    private final Sources sources;
    private final String workingFolder;
    private final Map<String, Setting> parsed = new HashMap<>();

    ContainerdFiles(Sources sources, String workingFolder) {
        this.sources = sources;
        this.workingFolder = workingFolder;
    }

    /** The root file and all that it imports. */
    List<Setting> load(String root, Dialect dialect) throws Refusal, IOException {
        Map<String, Setting> loaded = new LinkedHashMap<>();
        Deque<Import> pending = new ArrayDeque<>(List.of(new Import(root, Place.of(root), false)));
        while (!pending.isEmpty()) {
            Import next = pending.remove();
            if (loaded.containsKey(next.key())) {
                continue;
            }
            Setting file = parse(next, dialect);
            loaded.put(next.key(), file);
            Place place = file.placeOf("imports");
            for (String entry : file.texts("imports").orElse(List.of())) {
                boolean glob = entry.contains("*");
                String from = glob && dialect.globsFromWorkingFolder() ? workingFolder : folderOf(next.path());
                String path = clean(entry.startsWith("/") ? entry : from + "/" + entry, place);
                boolean relative =
                        !entry.startsWith("/") && (next.relative() || (glob && dialect.globsFromWorkingFolder()));
                for (String match : glob ? expand(path, place) : List.of(path)) {
                    pending.add(new Import(match, place, relative));
                }
            }
        }
        return List.copyOf(loaded.values());
    }

    static String folderOf(String file) {
        return file.substring(0, Math.max(0, file.lastIndexOf('/')));
    }

    private Setting parse(Import file, Dialect dialect) throws Refusal, IOException {
        String path = file.path();
        if (sources.isFolder(path)) {
            throw new Refusal(file.place(), path + " is a folder, not a file", "import " + path + "/*.toml instead");
        }
        String text = sources.load(path)
                .orElseThrow(() -> new Refusal(
                        file.place(), path + " is to be loaded but does not exist", "restore it, or stop naming it"));
        if (dialect.isV2() && text.startsWith("\uFEFF")) {
            throw new Refusal(new Place(path, 1), "it starts with a byte order mark", "save it as plain UTF-8");
        }
        Setting document = parsed.get(path);
        if (document == null) {
            document = TomlDocument.parse(path, text);
            parsed.put(path, document);
        }
        return document;
    }

    private List<String> expand(String glob, Place place) throws Refusal, IOException {
        List<String> matches = List.of("");
        for (String part : glob.substring(1).split("/", -1)) {
            boolean literal = part.chars().noneMatch(c -> "*?[\\".indexOf(c) >= 0);
            List<String> deeper = new ArrayList<>();
            for (String folder : matches) {
                for (String name : literal ? List.of(part) : sources.list(folder + "/")) {
                    if (literal ? sources.exists(folder + "/" + name) : matches(part, name, place)) {
                        deeper.add(folder + "/" + name);
                    }
                }
            }
            matches = deeper;
        }
        return matches;
    }

    /** Go's globs have no braces, and negate a class with a caret. */
    private static boolean matches(String glob, String name, Place place) throws Refusal {
        String java = glob.replaceAll("[{}]", "\\\\$0").replaceAll("\\*+", "*").replace("[^", "[!");
        try {
            return FileSystems.getDefault().getPathMatcher("glob:" + java).matches(Path.of(name));
        } catch (PatternSyntaxException malformed) {
            throw new Refusal(place, "imports holds a malformed pattern", "correct its brackets");
        }
    }

    private static String clean(String path, Place place) throws Refusal {
        try {
            return Path.of(path).normalize().toString();
        } catch (InvalidPathException invalid) {
            throw new Refusal(place, "imports holds something that is not a path", "remove that entry");
        }
    }

    /** containerd tells files apart by spelling, so one reached from its working folder is loaded a second time. */
    private record Import(String path, Place place, boolean relative) {
        String key() {
            return relative ? "." + path : path;
        }
    }
}
