package dev.gpuvitals.health.runtime.config;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Reads containerd's config as a given release does. Each file is parsed once, however many releases are tried. */
public final class ContainerdConfig {
    private final Sources sources;
    private final ContainerdFiles files;
    private final String root;
    private final boolean required;

    /**
     * Prepares to read one root file and its imports.
     *
     * @param required whether a flag names the root file; otherwise containerd uses its defaults where it is absent
     * @param workingFolder where containerd runs
     */
    public ContainerdConfig(Sources sources, String root, boolean required, String workingFolder) {
        this.sources = sources;
        this.files = new ContainerdFiles(sources, workingFolder);
        this.root = root;
        this.required = required;
    }

    public Reading read(Dialect dialect) throws IOException {
        try {
            List<Setting> loaded = required || sources.exists(root) ? files.load(root, dialect) : List.of();
            ContainerdMerge merged = ContainerdMerge.of(Place.of(root), loaded, dialect);
            boolean oldNames = dialect.isV2() && !loaded.isEmpty() && ContainerdMerge.versionOf(loaded.get(0)) < 3;
            Effective effective =
                    CriTable.decode(merged, oldNames ? ContainerdMerge.V2_CRI : merged.criName(), dialect);
            if (!effective.nvidiaHandlers().isEmpty()) {
                return new Reading.Loaded(effective, Optional.empty());
            }
            LostDefinition lost = new LostDefinition(loaded, merged, dialect);
            Optional<Problem> ignored = lost.inLoadedFiles(effective);
            return new Reading.Loaded(effective, ignored.isPresent() ? ignored : lost.inOtherFiles(sources, root));
        } catch (Refusal refusal) {
            return new Reading.Refused(refusal.problem());
        }
    }
}
