package dev.gpuvitals.health.runtime.config;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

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
                    CriTable.decode(merged.cri(), oldNames ? ContainerdMerge.V2_CRI : merged.criName(), dialect);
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

    /**
     * The settings that a running containerd reports in a verbose CRI Status, if the text holds them.
     *
     * @param place stands for every place, since the report names none
     */
    public static Optional<Effective> reported(String json, Place place) throws IOException {
        try {
            Setting config = JsonDocument.parse(place.file(), json);
            Setting containerd = config.table("containerd");
            List<Handler> handlers = new ArrayList<>();
            for (Map.Entry<String, Setting> runtime :
                    containerd.table("runtimes").entries().entrySet()) {
                Setting options = runtime.getValue().table("options");
                String binary = Stream.of(
                                CriTable.option(options, "BinaryName"),
                                CriTable.option(options, "Runtime"),
                                runtime.getValue().find("runtimeEngine"))
                        .flatMap(Optional::stream)
                        .map(setting -> setting.value() instanceof String path ? path : "")
                        .filter(path -> !path.isEmpty())
                        .findFirst()
                        .orElse("");
                boolean systemd = CriTable.option(options, "SystemdCgroup")
                        .map(Setting::value)
                        .equals(Optional.of(true));
                Optional<Problem> flaw = runtime.getValue()
                        .text("runtimeType")
                        .filter(String::isEmpty)
                        .map(none -> CriTable.untyped(runtime.getKey(), place));
                handlers.add(new Handler(runtime.getKey(), binary, systemd, place, flaw));
            }
            String chosen = containerd.text("defaultRuntimeName").orElse("");
            List<String> cdiFolders = config.flag("enableCDI").orElse(false)
                    ? config.texts("cdiSpecDirs").orElse(Effective.USUAL_CDI_FOLDERS)
                    : List.of();
            String edit = "set default_runtime_name = \"%s\"";
            return handlers.stream()
                    .filter(handler -> handler.name().equals(chosen))
                    .findFirst()
                    .map(handler -> new Effective(handler, place, edit, handlers, cdiFolders, List.of()));
        } catch (Refusal unknownShape) {
            return Optional.empty();
        }
    }
}
