package dev.gpuvitals.health.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets the kernel walk the way to a folder in one call, where a walk inside the root is known to end in the same place.
 * Each use checks that it still ends at that very folder, so no answer is stale. Any thread may call it.
 */
final class KnownFolders {
    /** Processes and pods come and go, so all are forgotten when there are this many. */
    private static final int MAX_FOLDERS = 1024;

    /** A path may come from a tenant, and each of its folders costs a frame and a copy. */
    private static final int MAX_PATH_CHARS = 512;

    /** Only the kernel makes the links here. Another link may be turned to reach its folder from outside the root. */
    private static final String SYSFS = "/sys/";

    private final HostRoot host;
    private final Map<String, Folder> known = new ConcurrentHashMap<>();

    KnownFolders(HostRoot host) {
        this.host = host;
    }

    /**
     * Where a host path lies, with its last name not followed; null if only {@link HostRoot#resolve} can tell.
     *
     * @throws NoSuchFileException if a folder on the way is absent
     */
    @Nullable
    Path place(String path) throws NoSuchFileException {
        int cut = path.lastIndexOf('/');
        String name = path.substring(cut + 1);
        if (path.length() > MAX_PATH_CHARS || name.isEmpty() || name.equals(".") || name.equals("..")) {
            return null;
        }
        try {
            Path folder = cut <= 0 ? host.root() : folder(path.substring(0, cut));
            return folder == null ? null : folder.resolve(name);
        } catch (NoSuchFileException absent) {
            throw absent;
        } catch (IOException | InvalidPathException leftToTheWalk) {
            return null;
        }
    }

    private @Nullable Path folder(String path) throws IOException {
        Folder before = known.get(path);
        if (before != null) {
            if (before.isStillThere()) {
                return before.place();
            }
            known.remove(path);
        }
        Path place = place(path);
        if (place == null) {
            return null;
        }
        BasicFileAttributes found = Files.readAttributes(place, BasicFileAttributes.class, NOFOLLOW_LINKS);
        boolean linked = found.isSymbolicLink();
        if (linked) {
            // The kernel would follow an absolute one from this process's root.
            if (!path.startsWith(SYSFS) || Files.readSymbolicLink(place).isAbsolute()) {
                return null;
            }
            found = Files.readAttributes(host.resolve(path), BasicFileAttributes.class, NOFOLLOW_LINKS);
        }
        Folder folder = new Folder(place, found, linked);
        if (!found.isDirectory() || found.fileKey() == null || (linked && !folder.isStillThere())) {
            return null;
        }
        if (known.size() >= MAX_FOLDERS) {
            known.clear();
        }
        known.put(path, folder);
        return place;
    }

    private record Folder(Path place, BasicFileAttributes seen, boolean linked) {
        /** An inode's number is soon given out again, so its birth, or where Java lacks that its last change, is compared too. */
        boolean isStillThere() {
            try {
                BasicFileAttributes now = linked
                        ? Files.readAttributes(place, BasicFileAttributes.class)
                        : Files.readAttributes(place, BasicFileAttributes.class, NOFOLLOW_LINKS);
                return seen.fileKey().equals(now.fileKey())
                        && seen.creationTime().equals(now.creationTime());
            } catch (IOException gone) {
                return false;
            }
        }
    }
}
