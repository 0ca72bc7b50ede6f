package dev.gpuvitals.health.kube;

import dev.gpuvitals.health.model.Condition;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.repair.internal.AgentAnswer;
import dev.gpuvitals.health.repair.internal.RepairChannel;
import dev.gpuvitals.health.repair.internal.RepairRecord;
import dev.gpuvitals.health.thread.internal.Loop;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a Node's conditions equal to the latest report, and tells of findings in Events. Conditions and
 * Events have a thread each, and callers wait for neither. An Event lets a changed condition go first, and so finds its
 * connection open, which spares the API server a TLS handshake a node when many fail at once.
 */
public final class NodePublisher implements AutoCloseable {
    private final NodeFacts facts;
    private final ConditionSync conditions;
    private final EventFeed events;
    private final Loop writing;
    private final Loop announcing;
    private volatile @Nullable Supplier<? extends Collection<String>> reasons;
    private volatile List<NodeSilences.Rejected> unknownReasons = List.of();

    // Guarded by this. The answer goes out in the same write as the report before it.
    private List<Condition> health = List.of();
    private Optional<AgentAnswer> answer = Optional.empty();

    private NodePublisher(NodeFacts facts) {
        this.facts = facts;
        RemoteNode node = new RemoteNode(facts.server(), facts.node());
        conditions = new ConditionSync(node, System::nanoTime, InstantSource.system(), new Random());
        events = new EventFeed(node, conditions::hasPrecedence, System::nanoTime, InstantSource.system(), new Random());
        writing = facts.runner().loop("kube-conditions", conditions);
        announcing = facts.runner().loop("kube-events", events);
    }

    /** A publisher for the watched node. The watch tells it when the Node is recreated or a condition is removed. */
    public static NodePublisher of(NodeFacts facts) {
        NodePublisher publisher = new NodePublisher(facts);
        facts.nodeWatch().onChange(state -> {
            publisher.conditions.seen(state);
            publisher.writing.wake();
        });
        facts.nodeWatch().onRejection(publisher::announce);
        return publisher;
    }

    /** From the next report on, complains of a silence annotation whose reason is not among these. */
    public void checkSilencesAgainst(Supplier<? extends Collection<String>> knownReasons) {
        reasons = knownReasons;
    }

    /** Takes the latest report and returns at once. It may be called every round: only changes are sent. */
    public void publish(Report report) {
        synchronized (this) {
            health = report.allConditions();
            want();
        }
        if (events.update(report.findings())) {
            announcing.wake();
        }
        Supplier<? extends Collection<String>> known = reasons;
        if (known != null) {
            List<NodeSilences.Rejected> before = unknownReasons;
            unknownReasons = report.silences().isEmpty()
                    ? List.of()
                    : NodeSilences.withUnknownReason(report.silences(), known.get());
            announce(
                    unknownReasons.stream().filter(one -> !before.contains(one)).toList());
        }
    }

    /** The controller's requests on this Node, which are answered in a condition that stands only while there is one. */
    public RepairChannel repairs() {
        return new Repairs();
    }

    public Status status() {
        Optional<Instant> lastWrite = conditions.lastWrite();
        Optional<String> problem = conditions.problem();
        NodeWatch watch = facts.nodeWatch();
        // Each scrape asks, and streams are slow in code that runs so seldom.
        List<String> problems = new ArrayList<>();
        for (Optional<String> each : List.of(
                problem,
                conditions.refusal(),
                events.problem(),
                watch.problem(),
                watch.repair().problem())) {
            each.ifPresent(problems::add);
        }
        watch.silences()
                .ifPresent(silences -> silences.rejected().forEach(rejected -> problems.add(rejected.describe())));
        unknownReasons.forEach(rejected -> problems.add(rejected.describe()));
        return new Status(
                facts.node(),
                lastWrite.isPresent() && problem.isEmpty(),
                lastWrite,
                List.copyOf(problems),
                events.dropped());
    }

    /** Stops publishing. The conditions stay, so that a rolling update does not make a sick node look healthy. */
    @Override
    public void close() {
        writing.close();
        announcing.close();
    }

    private synchronized void want() {
        List<Condition> all = Stream.concat(health.stream(), answer.map(AgentAnswer::toCondition).stream())
                .toList();
        if (!health.isEmpty() && conditions.want(all)) {
            writing.wake();
        }
    }

    private final class Repairs implements RepairChannel {
        @Override
        public Optional<Request> request() {
            return facts.nodeWatch().repair().request();
        }

        @Override
        public Optional<RepairRecord> record() {
            return facts.nodeWatch().repair().record();
        }

        @Override
        public Optional<Request> reread() throws IOException {
            return RepairMarks.of(new RemoteNode(facts.server(), facts.node()).whole())
                    .request();
        }

        @Override
        public void answer(Optional<AgentAnswer> latest) {
            synchronized (NodePublisher.this) {
                answer = latest;
                want();
            }
        }
    }

    private void announce(List<NodeSilences.Rejected> annotations) {
        Instant now = Instant.now();
        if (events.add(annotations.stream()
                .map(annotation -> NodeEvent.invalidSilence(annotation, now))
                .toList())) {
            announcing.wake();
        }
    }

    /**
     * How publishing goes.
     *
     * @param publishing whether the conditions have been written and no attempt has failed since. A condition beyond
     *     the first five that is refused shows only in the problems
     * @param problems what fails now, among conditions, Events, the watch and the silence annotations
     * @param eventsDropped Events that did not fit the queue
     */
    public record Status(
            String node, boolean publishing, Optional<Instant> lastWrite, List<String> problems, long eventsDropped) {}
}
