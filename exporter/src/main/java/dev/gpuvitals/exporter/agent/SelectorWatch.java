package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.config.DeviceSelection;
import dev.gpuvitals.exporter.sample.SourceEvent;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says when a device selector names what a discovery did not find, and again only if that changes. */
final class SelectorWatch implements Consumer<SourceEvent> {
    private static final Logger LOG = LoggerFactory.getLogger(SelectorWatch.class);

    private final DeviceSelection selection;
    private volatile List<String> said = List.of();

    SelectorWatch(DeviceSelection selection) {
        this.selection = selection;
    }

    @Override
    public void accept(SourceEvent event) {
        if (event instanceof SourceEvent.Discovered found) {
            List<String> warnings = selection.warnings(found.entities());
            warnings.stream().filter(warning -> !said.contains(warning)).forEach(LOG::warn);
            said = warnings;
        }
    }
}
