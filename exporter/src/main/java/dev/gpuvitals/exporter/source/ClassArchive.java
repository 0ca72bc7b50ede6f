package dev.gpuvitals.exporter.source;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The class archive that the launcher gave this JVM. A worker that maps it too starts sooner and shares its pages. */
final class ClassArchive {
    private final String file;
    private final String classPath;
    private final List<Long> atStart;

    /** @param file empty for none */
    ClassArchive(String file, String classPath) {
        this.file = file;
        this.classPath = classPath;
        atStart = versions();
    }

    /** This JVM has checked the archive's content, and shares nothing if that was damaged. */
    static ClassArchive ofThisJvm() {
        boolean accepted = System.getProperty("java.vm.info", "").contains("sharing");
        return new ClassArchive(
                accepted ? System.getProperty("gpuvitals.archive", "") : "", System.getProperty("java.class.path"));
    }

    /** Adds it to a JVM's command with the class path that it was made for, unless an update has outdated it. */
    void offerTo(List<String> command) {
        if (new File(file).canRead() && versions().equals(atStart)) {
            command.set(command.indexOf("-cp") + 1, classPath);
            command.add(1, "-XX:SharedArchiveFile=" + file);
        }
    }

    /** Java goes by the same: each file's size and time. */
    private List<Long> versions() {
        List<String> parts = new ArrayList<>(List.of(classPath.split(":", -1)));
        parts.add(Path.of(System.getProperty("java.home"), "lib", "modules").toString());
        parts.add(file);
        List<Long> versions = new ArrayList<>();
        for (String part : parts) {
            versions.add(new File(part).length());
            versions.add(new File(part).lastModified());
        }
        return versions;
    }
}
