package dev.gpuvitals.exporter.telemetry;

import dev.gpuvitals.exporter.sample.Entity;
import dev.gpuvitals.exporter.sample.Inventory;
import dev.gpuvitals.exporter.sample.SourceEvent;
import dev.gpuvitals.exporter.sample.SourceKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The sum of a source's events so far. Immutable: each event gives a new view.
 *
 * @param known every GPU seen since the agent started, by id; one that vanished stays
 * @param texts the text fields' values
 * @param lost the GPUs that the driver last called lost
 * @param watches empty until DCGM's health watches have answered
 */
public record SourceView(
        Attachment attachment,
        List<Entity.Gpu> known,
        Map<TextKey, String> texts,
        Set<Entity.Gpu> lost,
        Optional<List<SourceEvent.Watch>> watches,
        List<SourceEvent.PeerLink> peerLinks,
        Duration fastInterval) {

    /**
     * Whether the source is attached, and to what.
     *
     * @param source the one in use; the one asked for until it has attached
     * @param down empty while it is up or still starting
     * @param sinceNanos when it attached, or when it ceased to be attached
     */
    public record Attachment(
            SourceKind source, String note, Inventory inventory, Optional<SourceEvent.Down> down, long sinceNanos) {

        public boolean isAttached() {
            return inventory != Inventory.EMPTY;
        }
    }

    /** A text field of the entity at a position in the inventory. */
    public record TextKey(int entity, int field) {}

    static SourceView starting(SourceKind source, long nanos) {
        return fresh(new Attachment(source, "", Inventory.EMPTY, Optional.empty(), nanos), List.of(), Set.of());
    }

    public Inventory inventory() {
        return attachment.inventory();
    }

    public boolean isReleased() {
        return attachment
                .down()
                .filter(down -> down.cause() == SourceEvent.Cause.RELEASED)
                .isPresent();
    }

    /** The attached GPU that the source calls by this id. */
    public Optional<Entity.Gpu> gpu(int id) {
        return inventory().gpus().stream().filter(gpu -> gpu.id() == id).findFirst();
    }

    SourceView after(SourceEvent event, long nanos) {
        if (event instanceof SourceEvent.Discovered found) {
            Inventory inventory = new Inventory(found.entities());
            return fresh(
                    new Attachment(found.source(), found.note(), inventory, Optional.empty(), nanos),
                    remember(inventory.gpus()),
                    Set.of());
        }
        if (event instanceof SourceEvent.Down down) {
            long since = attachment.isAttached() || isReleased() ? nanos : attachment.sinceNanos();
            return fresh(
                    new Attachment(attachment.source(), "", Inventory.EMPTY, Optional.of(down), since), known, lost);
        }
        if (event instanceof SourceEvent.Text text) {
            Map<TextKey, String> all = new HashMap<>(texts);
            all.put(new TextKey(text.entity(), text.field()), text.value());
            return new SourceView(attachment, known, Map.copyOf(all), lost, watches, peerLinks, fastInterval);
        }
        if (event instanceof SourceEvent.GpuLost change) {
            Set<Entity.Gpu> all = new HashSet<>(lost);
            gpu(change.gpu()).ifPresent(change.lost() ? all::add : all::remove);
            return new SourceView(attachment, known, texts, Set.copyOf(all), watches, peerLinks, fastInterval);
        }
        if (event instanceof SourceEvent.Watches all) {
            return new SourceView(
                    attachment, known, texts, lost, Optional.of(all.complaints()), peerLinks, fastInterval);
        }
        if (event instanceof SourceEvent.PeerLinks all) {
            return new SourceView(attachment, known, texts, lost, watches, all.links(), fastInterval);
        }
        if (event instanceof SourceEvent.FastLanePace pace) {
            return new SourceView(attachment, known, texts, lost, watches, peerLinks, pace.interval());
        }
        return this;
    }

    private static SourceView fresh(Attachment attachment, List<Entity.Gpu> known, Set<Entity.Gpu> lost) {
        return new SourceView(attachment, known, Map.of(), lost, Optional.empty(), List.of(), Duration.ZERO);
    }

    private List<Entity.Gpu> remember(List<Entity.Gpu> found) {
        List<Entity.Gpu> all = new ArrayList<>(found);
        known.stream()
                .filter(old -> found.stream().noneMatch(old::isSameDevice))
                .forEach(all::add);
        all.sort(Comparator.comparingInt(Entity.Gpu::id));
        return List.copyOf(all);
    }
}
