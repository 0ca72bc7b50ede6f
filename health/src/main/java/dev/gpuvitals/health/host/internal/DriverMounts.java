package dev.gpuvitals.health.host.internal;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.MountTable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads the few mounts of a process that bear on the driver. A node can have tens of thousands of others, and a leak
 * can stack as many on one folder, so the table is streamed and only the topmost of a stack is kept.
 */
public final class DriverMounts {
    /** What the NVIDIA runtime mounts into a container. */
    public static final Pattern IN_GPU_CONTAINER = Pattern.compile(
            "/dev/nvidia.*|/proc/driver/nvidia.*|/(?:usr|lib|lib64|opt)/(?:.*/)?lib(?:nvidia-ml|cuda)\\.so.*");

    private static final Pattern OF_OPERATOR = Pattern.compile("/(?:run(?:/nvidia(?:/validations|/driver)?)?)?");
    private static final int MOUNT_POINT = 4;
    private static final int MAX_IN_CONTAINER = 256;

    private DriverMounts() {}

    /** The mounts at and above the Operator's folders, and those of a GPU container. Empty if the process has ended. */
    public static Optional<MountTable> read(HostRoot host, int pid) throws IOException {
        String file = "/proc/" + pid + "/mountinfo";
        Map<String, String> topmost = new LinkedHashMap<>();
        boolean exists = host.forEachLine(file, line -> {
            String[] fields = line.split(" ", MOUNT_POINT + 2);
            String point = fields.length > MOUNT_POINT ? fields[MOUNT_POINT] : "";
            if (OF_OPERATOR.matcher(point).matches()
                    || (topmost.size() < MAX_IN_CONTAINER
                            && IN_GPU_CONTAINER.matcher(point).matches())) {
                topmost.put(point, line);
            }
        });
        if (!exists) {
            return Optional.empty();
        }
        String kept = topmost.values().stream().map(line -> line + "\n").collect(Collectors.joining());
        host.keepForBundle(file, kept);
        return Optional.of(MountTable.parse(kept));
    }
}
