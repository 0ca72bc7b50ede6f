package dev.gpuvitals.health.host;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The mounts of one process's namespace, in the kernel's order. */
public record MountTable(List<Mount> mounts) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-3][0-7]{2})");
    private static final int FIRST_TAG = 6;

    public MountTable {
        mounts = List.copyOf(mounts);
    }

    /** The whole table, which is refused if it is over {@link HostRoot#MAX_FILE_BYTES}. Empty if the process has ended. */
    public static Optional<MountTable> read(HostRoot host, int pid) throws IOException {
        return host.text("/proc/" + pid + "/mountinfo").map(MountTable::parse);
    }

    /** Lines that are not in mountinfo's form are left out. */
    public static MountTable parse(String mountinfo) {
        return new MountTable(Pattern.compile("\n")
                .splitAsStream(mountinfo)
                .flatMap(line -> mount(line).stream())
                .toList());
    }

    /** The mount that an absolute path lies on: the deepest above it, and the topmost of a stack. */
    public Optional<Mount> covering(String path) {
        Mount deepest = null;
        for (Mount mount : mounts) {
            String point = mount.mountPoint();
            boolean above = point.equals("/") || path.equals(point) || path.startsWith(point + "/");
            if (above
                    && (deepest == null
                            || point.length() >= deepest.mountPoint().length())) {
                deepest = mount;
            }
        }
        return Optional.ofNullable(deepest);
    }

    private static Optional<Mount> mount(String line) {
        List<String> fields = List.of(line.split(" ", -1));
        int dash = fields.indexOf("-");
        if (dash < FIRST_TAG || dash + 1 >= fields.size()) {
            return Optional.empty();
        }
        return Optional.of(new Mount(
                fields.get(2),
                unescape(fields.get(3)),
                unescape(fields.get(4)),
                fields.subList(FIRST_TAG, dash),
                fields.get(dash + 1),
                String.join(" ", fields.subList(0, dash + 2))));
    }

    private static String unescape(String field) {
        return ESCAPE.matcher(field)
                .replaceAll(octal -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(octal.group(1), 8))));
    }

    /**
     * One line of mountinfo.
     *
     * @param device the file system's {@code major:minor}
     * @param root the folder of that file system that is mounted
     * @param tags the propagation, such as {@code shared:5} and {@code master:1}
     * @param line the line up to the type, for quoting; the source and options after it can hold credentials
     */
    public record Mount(String device, String root, String mountPoint, List<String> tags, String type, String line) {
        public Mount {
            tags = List.copyOf(tags);
        }

        public boolean isShared() {
            return tags.stream().anyMatch(tag -> tag.startsWith("shared:"));
        }
    }
}
