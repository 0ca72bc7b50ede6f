package dev.gpuvitals.health.logcheck.internal;

import dev.gpuvitals.health.check.internal.Sighting;
import dev.gpuvitals.health.kernel.KernelEvent;
import dev.gpuvitals.health.kernel.Moment;
import dev.gpuvitals.health.log.internal.LogMemory.Tally;
import dev.gpuvitals.health.model.Action;
import dev.gpuvitals.health.model.Clearing;
import dev.gpuvitals.health.model.Finding;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Reason;
import dev.gpuvitals.health.model.Severity;
import dev.gpuvitals.health.model.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Warns of Xids that are harmless one by one, but not in such numbers. One thread owns it. */
final class XidCounts {
    private static final int LINK_EVENTS = 1000;
    private static final Duration LINK_WINDOW = Duration.ofHours(1);
    private static final int JOBS = RecentJobs.MAX_JOBS;
    private static final long DAY_MICROS = TimeUnit.MICROSECONDS.convert(RecentJobs.WINDOW);
    private static final Duration LIFE = Duration.ofDays(1);

    /** A neighbour with this share of the jobs shows that the programs are to blame. */
    private static final int NEIGHBOUR_SHARE = 10;

    /** In place of a link's number. */
    private static final int OF_JOBS = -1;

    /** A saved log can name any number of devices. */
    private static final int MAX_TALLIES = 512;

    // Longer than the 15 characters of a process name, so a workload cannot forge it.
    private static final Pattern LINK_EVENT = Pattern.compile(" Non-?fatal +XC\\d+ +i\\d+ +Link +(\\d{1,2})\\b");
    private static final Pattern RULE =
            Pattern.compile(KernelLogCheck.NAME + "/xid-count/(\\d{1,9})/(?:jobs|link (\\d{1,2}))");

    private final Function<PciAddress, List<String>> workloads;
    private final Map<Id, Count> counts = new LinkedHashMap<>();

    XidCounts(List<Tally> saved, Function<PciAddress, List<String>> workloads) {
        this.workloads = workloads;
        for (Tally tally : saved) {
            Matcher rule = RULE.matcher(tally.rule());
            PciAddress gpu = tally.subject().slot();
            if (rule.matches() && gpu != null) {
                int link = rule.group(2) == null ? OF_JOBS : Integer.parseInt(rule.group(2));
                Id id = new Id(Integer.parseInt(rule.group(1)), link, gpu);
                counts.put(id, new Count(id, tally));
            }
        }
    }

    /** Tells whether a count has just reached its limit. */
    boolean take(KernelEvent event, Moment at, boolean live) {
        PciAddress gpu = event.pci();
        int code = event.code();
        if (event.kind() != KernelEvent.Kind.XID || gpu == null) {
            return false;
        }
        // NVIDIA puts these down to the application, or more rarely to the hardware.
        if (code == 13 || code == 31) {
            List<String> users = live ? workloads.apply(gpu) : List.of();
            long job = users.isEmpty() ? RecentJobs.jobOf(event.text()) : RecentJobs.jobOf(users);
            return job != RecentJobs.NO_JOB && count(new Id(code, OF_JOBS, gpu), job, event.text(), at);
        }
        if (code < 144 || code > 150) {
            return false;
        }
        Matcher link = LINK_EVENT.matcher(event.text());
        return link.find(Math.max(0, event.text().indexOf("fatal ") - " Non-".length()))
                && count(new Id(code, Integer.parseInt(link.group(1)), gpu), RecentJobs.NO_JOB, event.text(), at);
    }

    List<Sighting> sightings(NodeView node) {
        boolean ages = node.origin() != NodeView.Origin.SAVED_LOG;
        counts.values().removeIf(one -> ages && node.now().since(one.last).compareTo(LIFE) > 0 && one.counted == null);
        List<Sighting> seen = new ArrayList<>();
        counts.forEach((id, one) -> {
            Moment counted = one.counted;
            // A node's only GPU has nothing to be compared with. A saved log does not say how many there are.
            if (counted != null && (id.link() != OF_JOBS || node.roster().size() != 1)) {
                seen.add(new Sighting(
                        id,
                        finding(one.tally(), id.code(), id.link() == OF_JOBS ? null : id.link()),
                        ages ? counted.plus(LIFE).micros() : Sighting.NEVER));
            }
        });
        return seen;
    }

    boolean forget(Sighting seen) {
        return counts.remove(seen.id()) != null;
    }

    void forgetAll() {
        counts.clear();
    }

    List<Tally> tallies() {
        return counts.values().stream().map(Count::tally).toList();
    }

    private boolean count(Id id, long job, String text, Moment at) {
        Count one = counts.get(id);
        if (one == null) {
            if (counts.size() >= MAX_TALLIES) {
                return false;
            }
            String rule = KernelLogCheck.NAME + "/xid-count/" + id.code()
                    + (id.link() == OF_JOBS ? "/jobs" : "/link " + id.link());
            Subject gpu = Subject.at(Subject.Kind.GPU, id.gpu());
            one = new Count(id, new Tally(rule, gpu, text, at, at, 0, null, List.of(), false));
            counts.put(id, one);
        }
        one.add(job, text, at);
        boolean tooMany = id.link() == OF_JOBS
                ? one.total >= JOBS / NEIGHBOUR_SHARE && compareWithNeighbours(id, at) && one.total >= JOBS
                : one.total >= LINK_EVENTS;
        boolean wasQuiet = one.counted == null;
        one.first = wasQuiet ? at : one.first;
        one.counted = tooMany ? at : one.counted;
        return wasQuiet && tooMany;
    }

    /** Withdraws the warnings of the same day about other GPUs, and tells whether none of them has had many jobs fail. */
    private boolean compareWithNeighbours(Id id, Moment at) {
        boolean spared = true;
        for (Count other : counts.values()) {
            if (other.id.code() == id.code() && other.id.link() == OF_JOBS && !other.id.equals(id)) {
                spared &= other.total < JOBS / NEIGHBOUR_SHARE || !isSameDay(at, other.last);
                if (isSameDay(at, other.counted)) {
                    other.counted = null;
                }
            }
        }
        return spared;
    }

    private static boolean isSameDay(Moment at, @Nullable Moment other) {
        return other != null && Math.abs(at.micros() - other.micros()) <= DAY_MICROS;
    }

    private static Finding finding(Tally tally, int code, @Nullable Integer link) {
        String gpu = tally.subject().describe();
        Reason reason = link == null ? Reason.GPU_XID_ERROR : Reason.NVLINK_ERROR;
        String message = link == null
                ? JOBS + " or more different jobs failed with Xid " + code + " on " + gpu
                        + " within a day, and its neighbours were spared"
                : "Link " + link + " of " + gpu + " logged " + LINK_EVENTS + " or more non-fatal errors (Xid " + code
                        + ") within an hour";
        String remedy = link == null
                ? "Unless one user started them all, run `dcgmi diag -r 3` on it when it is idle, and send the result to the vendor."
                : "Jobs can go on, but may be slow. Compare the links in `nvidia-smi nvlink -e`, and have that link's connector or cable checked.";
        Finding warning = Finding.of(
                        reason, Severity.WARNING, tally.first().wall(), message, List.of(tally.text()), remedy)
                .about(tally.subject())
                .withXid(code)
                .withClearing(Clearing.WITH_TIME);
        // A tenant who sets out to can pass for any number of jobs.
        return link == null
                ? warning.withAction(Action.NONE).asAdvisory()
                : warning.withAction(Action.INSPECT_HARDWARE);
    }

    private record Id(int code, int link, PciAddress gpu) {}

    /** A tally that changes in place. It counts either jobs or the events of a link. */
    private static final class Count {
        final Id id;
        final String rule;
        final Subject subject;
        final @Nullable RecentJobs jobs;
        List<Long> events;
        String text;
        Moment first;
        Moment last;
        long total;

        @Nullable
        Moment counted;

        Count(Id id, Tally from) {
            this.id = id;
            rule = from.rule();
            subject = from.subject();
            jobs = id.link() == OF_JOBS ? new RecentJobs(from.recent()) : null;
            events = from.recent();
            text = from.text();
            first = from.first();
            last = from.last();
            total = from.count();
            counted = from.counted();
        }

        void add(long job, String record, Moment at) {
            // Log stores list the newest entry first. Moving the earlier times back as far again keeps the gaps.
            long shift = 2 * Math.min(0, at.micros() - last.micros());
            if (jobs != null) {
                if (shift != 0) {
                    jobs.shift(shift);
                }
                jobs.add(job, at.micros());
                total = jobs.count();
            } else {
                RateWindow window = new RateWindow(LINK_WINDOW, shift == 0 ? events : shifted(shift)).plus(at.micros());
                events = window.entries();
                total = window.count();
            }
            text = record;
            last = at;
        }

        Tally tally() {
            return new Tally(
                    rule, subject, text, first, last, total, counted, jobs == null ? events : jobs.entries(), false);
        }

        private List<Long> shifted(long micros) {
            return IntStream.range(0, events.size())
                    .mapToObj(i -> events.get(i) + (i % 2 == 0 ? micros : 0))
                    .toList();
        }
    }
}
