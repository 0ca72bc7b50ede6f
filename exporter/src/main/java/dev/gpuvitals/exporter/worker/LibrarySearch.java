package dev.gpuvitals.exporter.worker;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.host.internal.DriverRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds a library's file: on the library path, then in the host's driver roots, then in this process's own system. It
 * loads nothing and remembers nothing, since a driver may arrive at any time. Outside the library path, which the
 * agent's owner chose, it passes over a file that a user could have put there.
 */
final class LibrarySearch {
    /** The GPU Operator's driver container, the host itself, GKE and Talos. */
    private static final List<String> DRIVER_ROOTS =
            List.of(DriverRoot.PATH, "/", "/home/kubernetes/bin/nvidia", "/usr/local/glibc");

    private static final String MULTIARCH =
            System.getProperty("os.arch").replace("amd64", "x86_64").replace("ppc64le", "powerpc64le") + "-linux-gnu";

    private static final List<String> FOLDERS = List.of(
            "/usr/lib/" + MULTIARCH,
            "/usr/lib64",
            "/lib/" + MULTIARCH,
            "/lib64",
            "/usr/lib",
            "/usr/local/nvidia/lib64",
            "/usr/local/lib");

    private static final String OWNERSHIP = "unix:uid,gid,mode";
    private static final int OTHERS_WRITE = 02;
    private static final int GROUP_WRITES = 020;

    /** In a folder such as {@code /tmp}, nobody can replace another's file. */
    private static final int STICKY_FOLDER = 041000;

    private final String libraryPath;
    private final HostRoot host;
    private final HostRoot system;

    LibrarySearch(String libraryPath, HostRoot host, HostRoot system) {
        this.libraryPath = libraryPath;
        this.host = host;
        this.system = system;
    }

    /** The first place that has any of these names, which are in order of preference. */
    Optional<Path> find(String... names) {
        return onLibraryPath(names).or(() -> onHost(names)).or(() -> findUnder(system, "/", names));
    }

    /** A library that the host has, and that this process's loader would not find by its name. */
    Optional<Path> findOutOfReach(String name) {
        return onLibraryPath(name).or(() -> findUnder(system, "/", name)).isPresent() ? Optional.empty() : onHost(name);
    }

    private Optional<Path> onLibraryPath(String... names) {
        for (String folder : libraryPath.split(":", -1)) {
            for (String name : names) {
                if (!folder.isEmpty() && Files.isRegularFile(Path.of(folder, name))) {
                    return Optional.of(Path.of(folder, name).toAbsolutePath());
                }
            }
        }
        return Optional.empty();
    }

    private Optional<Path> onHost(String... names) {
        for (String root : DRIVER_ROOTS) {
            Optional<Path> found = findUnder(host, root, names);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    private static Optional<Path> findUnder(HostRoot top, String root, String... names) {
        try {
            HostRoot outer = root.equals(DriverRoot.PATH) ? DriverRoot.view(top) : top;
            // A root's absolute symlinks, such as Debian's alternatives, mean paths inside that root.
            HostRoot tree = new HostRoot(outer.resolve(root));
            for (String folder : folders(tree)) {
                for (String name : names) {
                    String file = folder + "/" + name;
                    if (tree.attributes(file)
                                    .filter(BasicFileAttributes::isRegularFile)
                                    .isPresent()
                            && isProtected(outer.root(), tree.resolve(folder))
                            && isProtected(outer.root(), tree.resolve(file))
                            && !is32Bit(tree, file)) {
                        return Optional.of(tree.resolve(file));
                    }
                }
            }
        } catch (IOException unreadable) {
            System.err.println("Not searching " + root + ": " + unreadable.getMessage());
        }
        return Optional.empty();
    }

    private static List<String> folders(HostRoot tree) throws IOException {
        List<String> folders = new ArrayList<>(FOLDERS);
        for (String name : tree.list("/etc/ld.so.conf.d")) {
            if (name.endsWith(".conf")) {
                tree.text("/etc/ld.so.conf.d/" + name)
                        .orElse("")
                        .lines()
                        .map(String::strip)
                        .filter(line -> line.startsWith("/"))
                        .forEach(folders::add);
            }
        }
        return folders;
    }

    /** Whether only root, or the owner of the whole tree, can write a file and the folders above it. */
    private static boolean isProtected(Path top, Path file) throws IOException {
        Map<String, Object> owner = Files.readAttributes(top, OWNERSHIP);
        for (Path at = file; at != null && !at.equals(top); at = at.getParent()) {
            Map<String, Object> own = Files.readAttributes(at, OWNERSHIP);
            int mode = (int) requireNonNull(own.get("mode"));
            Predicate<String> trusted =
                    id -> Objects.equals(own.get(id), 0) || Objects.equals(own.get(id), owner.get(id));
            boolean shared = (mode & OTHERS_WRITE) != 0 || ((mode & GROUP_WRITES) != 0 && !trusted.test("gid"));
            if (!trusted.test("uid") || (shared && (mode & STICKY_FOLDER) != STICKY_FOLDER)) {
                System.err.println("Not loading from " + file + ": a user other than root can write " + at);
                return false;
            }
        }
        return true;
    }

    /** Drivers ship a 32-bit NVML too. The fifth byte of an ELF file is its class. */
    private static boolean is32Bit(HostRoot tree, String file) throws IOException {
        return tree.head(file, 5)
                .filter(head -> head.length == 5 && head[4] == 1)
                .isPresent();
    }
}
