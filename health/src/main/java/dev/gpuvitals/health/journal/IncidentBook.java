package dev.gpuvitals.health.journal;

import static java.util.Objects.requireNonNull;

import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.Severity;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Opens an incident when a finding is raised and closes it when the finding goes. One thread owns it. */
public final class IncidentBook {
    /** Closed incidents kept; the one that closed first gives way. */
    public static final int MAX_CLOSED = 200;

    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final List<Incident> incidents;

    /** Goes on from earlier incidents, oldest first. */
    public IncidentBook(List<Incident> earlier) {
        incidents = new ArrayList<>(earlier);
    }

    /** Oldest first. */
    public List<Incident> all() {
        return List.copyOf(incidents);
    }

    /**
     * Brings the book up to date.
     *
     * @param resolutions why a finding went
     * @return the incidents that opened, turned critical or closed
     */
    public List<Incident> update(List<Finding> standing, Instant now, Function<Finding.Key, String> resolutions) {
        Map<Finding.Key, Finding> unseen = new LinkedHashMap<>();
        standing.stream()
                .filter(finding -> finding.severity() != Severity.INFO)
                .forEach(finding -> unseen.put(finding.key(), finding));
        List<Incident> news = new ArrayList<>();
        for (int i = 0; i < incidents.size(); i++) {
            Incident was = incidents.get(i);
            if (!was.isOpen()) {
                continue;
            }
            Finding finding = unseen.remove(was.finding().key());
            Incident is = finding == null
                    ? new Incident(
                            was.id(),
                            was.finding(),
                            was.opened(),
                            now,
                            resolutions.apply(was.finding().key()))
                    : new Incident(was.id(), finding, was.opened(), null, null);
            incidents.set(i, is);
            if (finding == null || finding.severity().compareTo(was.finding().severity()) > 0) {
                news.add(is);
            }
        }
        for (Finding finding : unseen.values()) {
            Incident opened = new Incident(newId(now), finding, now, null, null);
            incidents.add(opened);
            news.add(opened);
        }
        // Those that have just closed come last even if the clock was set back.
        List<Incident> closed = incidents.stream()
                .filter(incident -> !incident.isOpen())
                .sorted(Comparator.<Incident, Boolean>comparing(news::contains)
                        .thenComparing(incident -> requireNonNull(incident.closed())))
                .toList();
        closed.stream().limit(Math.max(0, closed.size() - MAX_CLOSED)).forEach(incidents::remove);
        return news;
    }

    /** The count keeps ids apart within a second, and when the clock is set back. */
    private String newId(Instant now) {
        String latest =
                incidents.isEmpty() ? "0" : incidents.get(incidents.size() - 1).id();
        String count = latest.substring(latest.lastIndexOf('-') + 1);
        return STAMP.format(now) + "-" + (count.matches("\\d{1,18}") ? Long.parseLong(count) + 1 : 1);
    }
}
