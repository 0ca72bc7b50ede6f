package dev.gpuvitals.health.runtime.config;

import java.util.Optional;

/**
 * One OCI runtime that pods can be given to.
 *
 * @param binary a path or a name to look up; empty for the runtime's built-in choice
 * @param flaw why no pod can start with it
 */
public record Handler(String name, String binary, boolean systemdCgroups, Place place, Optional<Problem> flaw) {

    /** The name alone proves nothing: a handler called nvidia that names no binary runs plain runc. */
    public boolean isNvidia() {
        String program = binary.substring(binary.lastIndexOf('/') + 1);
        boolean plain = program.isEmpty() || program.equals("runc") || program.equals("crun");
        return program.contains("nvidia") || (name.contains("nvidia") && !plain);
    }
}
