package dev.gpuvitals.exporter.reload.internal;

import dev.gpuvitals.exporter.cli.UsageException;
import dev.gpuvitals.health.rule.internal.RuleSet;
import dev.gpuvitals.health.site.internal.RuleLoader;
import dev.gpuvitals.health.site.internal.RuleLoader.Loaded;
import dev.gpuvitals.health.thread.internal.Runner;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A site's rules, as they are now. Any thread may ask for them; after {@link #watch}, its thread does the loading. */
public final class RuleSupply implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RuleSupply.class);
    private static final int MAX_SHOWN = 100;

    private final boolean hasPlaces;
    private final RuleLoader loader;
    private final ChangeWatch changes;
    private volatile Loaded loaded = Loaded.NOTHING;

    private RuleSupply(List<Path> places) {
        hasPlaces = !places.isEmpty();
        loader = new RuleLoader(places);
        changes = new ChangeWatch(loader::stamp);
    }

    /** Reads the folders, and logs nothing. Throws {@link UsageException} if any file is wrong. */
    public static RuleSupply load(List<Path> places) {
        RuleSupply supply = new RuleSupply(places);
        supply.changes.beforeFirstRead();
        supply.loaded = supply.loader.load();
        supply.reloadError().ifPresent(error -> {
            throw new UsageException(error);
        });
        return supply;
    }

    public RuleSet current() {
        return loaded.rules();
    }

    public List<String> warnings() {
        return loaded.warnings();
    }

    /** Why the rules in use are not the ones that the files now hold. */
    public Optional<String> reloadError() {
        List<String> errors = loaded.errors();
        if (errors.isEmpty()) {
            return Optional.empty();
        }
        int more = errors.size() - 1;
        return errors.stream()
                .findFirst()
                .map(first -> more == 0
                        ? first
                        : first + " (and " + more + (more == 1 ? " more file is" : " more files are") + " wrong)");
    }

    /** Logs the warnings, and gives the rules. */
    public RuleSet announce() {
        warnings().stream().limit(MAX_SHOWN).forEach(warning -> LOG.warn("{}", warning));
        return current();
    }

    /** After each load, calls the listener with the rules, which may be the same as before. */
    public void watch(Runner runner, Consumer<RuleSet> listener) {
        if (hasPlaces) {
            changes.start(runner, "rules-reload", demanded -> poll(demanded).ifPresent(listener));
        }
    }

    @Override
    public void close() {
        changes.close();
    }

    Optional<RuleSet> poll(boolean demanded) {
        if (!changes.isDue(demanded)) {
            return Optional.empty();
        }
        Loaded before = loaded;
        Loaded now = loader.load();
        loaded = now;
        if (demanded
                || !now.rules().equals(before.rules())
                || now.errors().size() < before.errors().size()) {
            LOG.info("Reloaded the rules; files in use: {}", now.rules().files().size());
        }
        now.errors().stream()
                .filter(error -> demanded || !before.errors().contains(error))
                .forEach(error -> LOG.warn("Keeping the last good rules of {}", error));
        now.warnings().stream()
                .filter(warning -> !before.warnings().contains(warning))
                .limit(MAX_SHOWN)
                .forEach(warning -> LOG.warn("{}", warning));
        return Optional.of(now.rules());
    }
}
