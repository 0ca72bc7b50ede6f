package dev.gpuvitals.exporter.agent;

import dev.gpuvitals.exporter.action.internal.RepairResponder;
import dev.gpuvitals.exporter.api.IncidentRoutes;
import dev.gpuvitals.exporter.api.Routes;
import dev.gpuvitals.exporter.api.ScrapeGate;
import dev.gpuvitals.exporter.cli.Version;
import dev.gpuvitals.exporter.config.Logging;
import dev.gpuvitals.exporter.config.SeriesOptions;
import dev.gpuvitals.exporter.config.ServeOptions;
import dev.gpuvitals.exporter.control.ControlServer;
import dev.gpuvitals.exporter.control.DriverLease;
import dev.gpuvitals.exporter.counters.CounterList;
import dev.gpuvitals.exporter.counters.CounterSupply;
import dev.gpuvitals.exporter.exposition.DcgmSeries;
import dev.gpuvitals.exporter.exposition.DerivedSeries;
import dev.gpuvitals.exporter.exposition.LabelStyle;
import dev.gpuvitals.exporter.exposition.ProcessSeries;
import dev.gpuvitals.exporter.http.WebServer;
import dev.gpuvitals.exporter.metrics.OwnSeries;
import dev.gpuvitals.exporter.otlp.OtlpExport;
import dev.gpuvitals.exporter.page.MetricsPage;
import dev.gpuvitals.exporter.recorder.FlightRecorder;
import dev.gpuvitals.exporter.recorder.RecordingStore;
import dev.gpuvitals.exporter.reload.internal.RuleSupply;
import dev.gpuvitals.exporter.sample.SamplingPlan;
import dev.gpuvitals.exporter.state.AgentState;
import dev.gpuvitals.exporter.state.internal.RepairStatus;
import dev.gpuvitals.exporter.state.internal.RulesStatus;
import dev.gpuvitals.exporter.telemetry.Readings;
import dev.gpuvitals.exporter.telemetry.SourceView;
import dev.gpuvitals.exporter.telemetry.ValueTable;
import dev.gpuvitals.exporter.text.TextEncoder;
import dev.gpuvitals.exporter.window.Windows;
import dev.gpuvitals.exporter.window.XidTally;
import dev.gpuvitals.exporter.workload.WorkloadTracker;
import dev.gpuvitals.health.check.Telemetry;
import dev.gpuvitals.health.journal.StateFolder;
import dev.gpuvitals.health.kube.NodePublisher;
import dev.gpuvitals.health.model.PciAddress;
import dev.gpuvitals.health.model.Report;
import dev.gpuvitals.health.monitor.HealthMonitor;
import dev.gpuvitals.health.monitor.HealthSettings;
import dev.gpuvitals.health.operator.DriverHandover;
import dev.gpuvitals.health.rdma.internal.RailReadings;
import dev.gpuvitals.health.repair.internal.RepairChannel;
import dev.gpuvitals.health.rule.internal.RuleFile;
import dev.gpuvitals.health.rule.internal.RuleSet;
import dev.gpuvitals.health.slurm.internal.SlurmChannel;
import dev.gpuvitals.health.thread.internal.Loop;
import dev.gpuvitals.health.thread.internal.Runner;
import dev.gpuvitals.health.thread.internal.Ticker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the parts together. Nothing is sampled or published until the port is bound, so a refused start has no effect. */
final class Agent {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    private final ServeOptions options;
    private final HealthSettings health;
    private final Machine machine;
    private final Logging log;
    private final Shutdown shutdown;
    private final Runner runner;
    private final Ticker ticker;
    private final String node;
    private final CounterSupply counterSupply;
    private final RuleSupply rules;
    private final Cluster cluster;
    private final Optional<SlurmChannel> slurm;
    private final WorkloadTracker workloads;
    private final Planner planner;
    private final FreshReadings fresh;
    private final Pipeline pipeline;
    private final StateFolder state;
    private final HealthMonitor monitor;
    private final XidTally xids;

    /** Counts the changes that the page must show at once, other than samples and Xids. */
    private final AtomicLong changes = new AtomicLong();

    private volatile CounterList counters;
    private volatile Supplier<RepairStatus> repairs = () -> RepairStatus.NONE;

    Agent(
            ServeOptions options,
            HealthSettings health,
            RuleSupply rules,
            Machine machine,
            Logging log,
            Shutdown shutdown,
            Runner runner) {
        this.options = options;
        this.health = health;
        this.machine = machine;
        this.log = log;
        this.shutdown = shutdown;
        this.runner = runner;
        ticker = runner.ticker("timer");
        this.rules = shutdown.closing(rules);
        rules.announce();
        SeriesOptions series = options.series();
        node = NodeName.of(options.node().name(), options.source().engineHost(), machine.host());
        counterSupply = shutdown.closing(options.counterSupply());
        counters = counterSupply.load();
        cluster = Cluster.join(options.node(), shutdown, runner);
        slurm = options.slurm()
                ? Optional.of(shutdown.closing(
                        SlurmChannel.of(NodeName.inSlurm(System.getenv(), machine.host()), machine.host(), runner)))
                : Optional.empty();
        workloads = shutdown.closing(machine.workloads(options.workloadSettings(), cluster, node, runner));
        planner = new Planner(
                options.source().collectInterval(),
                options.source().fastInterval(),
                options.source().fastFields(),
                workloads.wantsProcesses(),
                options.source().readsOnDemand());
        fresh = new FreshReadings(this::askSource, System::nanoTime);
        Windows windows = new Windows(
                planner.fastFields(), series.window(), series.clockEventsWindow(), planner.collectInterval());
        pipeline = shutdown.closing(
                Pipeline.start(options.source().kind(), planner.planFor(counters), windows, fresh::answered, runner));
        xids = new XidTally(series.xidWindow());
        state = shutdown.closing(
                StateFolder.open(options.node().stateDir().orElseGet(machine::defaultStateDir), runner));
        monitor = monitor();
    }

    /** The flags are those for {@code gpu-vitals verify}, should the controller ask for it. */
    void start(Supplier<List<String>> verifyFlags) {
        Exposition exposition = exposition();
        RecordingStore recordings =
                new RecordingStore(state.path(), options.node().recorderDiskBudget());
        Optional<OtlpExport> otlp = OtlpExport.start(
                System.getenv(),
                node,
                sink -> {
                    fresh.await();
                    exposition.export(sink, snapshot());
                },
                runner);
        otlp.ifPresent(shutdown::closing);
        ScrapeGate gate = new ScrapeGate(options.web().maxConcurrentScrapes());
        WebServer web = shutdown.closing(WebServer.start(
                options.web().settings(machine.defaultAddress()),
                Routes.withGpus(
                        monitor::ledger,
                        Routes.afterRefresh(
                                fresh::request,
                                Routes.of(
                                        page(exposition, gate),
                                        gate,
                                        this::hasRequiredGpus,
                                        () -> monitor.stall().or(runner::death),
                                        this::snapshot,
                                        pipeline.windows(),
                                        new IncidentRoutes(monitor::incidents, recordings),
                                        options.web().runbookUrl()))),
                runner));
        LOG.info("gpu-vitals {} serves {}", Version.number(), web.url());
        cluster.explain(options.node());
        DriverLease lease = startSampling();
        HealthOutputs outputs = startHealth(recordings, otlp);
        state.whenWritable(folder -> {
            recordings.keepIn(folder);
            lease.keepIn(folder);
            startControl(folder, lease);
        });
        repairChannel().ifPresent(channel -> startRepairs(channel, lease, verifyFlags));
        Systemd systemd = Systemd.ofThisProcess();
        systemd.ready();
        LoopWatch loops = new LoopWatch(runner, systemd::stillWorking, this::giveUp);
        // It stops first, so that no part is watched while it closes.
        shutdown.closing(ticker);
        everySecond("loop-watch", loops);
        everySecond(
                "liveness", new Liveness(monitor::lookForStall, outputs::republish, loops::stillWorking, this::giveUp));
    }

    /** Where a controller's requests would come from. */
    private Optional<RepairChannel> repairChannel() {
        Optional<RepairChannel> channel = slurm.map(RepairChannel.class::cast)
                .or(() -> cluster.publisher().map(NodePublisher::repairs));
        if (channel.isEmpty() && !options.allowedActions().isEmpty()) {
            LOG.warn("--allow-actions has no effect, since no controller can reach this agent");
        }
        return channel;
    }

    private void startRepairs(RepairChannel channel, DriverLease lease, Supplier<List<String>> verifyFlags) {
        RepairResponder responder = RepairResponder.of(
                options.allowedActions(),
                channel,
                machine.host(),
                state::path,
                new RunningAgent(monitor, lease, this::telemetry, this::workloadsOn, log::flush),
                verifyFlags);
        repairs = responder::status;
        Loop acting = shutdown.closing(runner.loop("actions", responder).blocking());
        everySecond("repair-requests", () -> {
            if (responder.hasWork()) {
                acting.wake();
            }
        });
    }

    private void everySecond(String name, Runnable work) {
        ticker.add(name, work);
    }

    private HealthMonitor monitor() {
        return HealthMonitor.of(
                machine.host(),
                health.withHostName(Optional.of(node)),
                state,
                this::telemetry,
                cluster.facts(),
                this::workloadsOn,
                runner,
                machine::checks);
    }

    private boolean askSource() {
        return planner.onDemand() && machine.source().refresh();
    }

    private Telemetry telemetry() {
        return pipeline.gpus().telemetry();
    }

    private Exposition exposition() {
        SeriesOptions series = options.series();
        LabelStyle style = new LabelStyle(
                series.noHostname() ? Optional.empty() : Optional.of(node),
                series.oldNamespace(),
                series.replaceBlanksInModelName());
        DerivedSeries derived = new DerivedSeries(
                xids, series.xidWindow(), pipeline.windows(), series.clockEventsWindow(), series.healthErrorLabels());
        return new Exposition(
                new DcgmSeries(style, series.devices()::includes, derived),
                pipeline.windows(),
                new OwnSeries(xids, monitor::lastRound, log::dropped, monitor::ledger));
    }

    private MetricsPage page(Exposition exposition, ScrapeGate gate) {
        ValueTable scratch = new ValueTable();
        Consumer<TextEncoder> content =
                text -> exposition.render(text, snapshot(pipeline.gpus().read(scratch)));
        if (options.series().exporterMetrics()) {
            ProcessSeries process = new ProcessSeries();
            // The JDK looks up the process's user, which can wait for a directory server.
            shutdown.closing(runner.every(Duration.ofSeconds(1), "process", process::refresh));
            content = content.andThen(process::write).andThen(gate::write);
        }
        return new MetricsPage(
                content, () -> pipeline.latest().version() + xids.version() + changes.get(), System::nanoTime);
    }

    /** A restart cures neither a GPU that is lost later nor a driver upgrade, and would interrupt the health checks. */
    private boolean hasRequiredGpus() {
        SourceView view = pipeline.intake().view();
        return !options.web().healthRequiresGpus() || !view.known().isEmpty() || view.isReleased();
    }

    private DriverLease startSampling() {
        pipeline.intake().addListener(event -> changes.incrementAndGet());
        pipeline.intake().addListener(new SourceFeed(pipeline.intake(), monitor, workloads));
        pipeline.intake().addListener(fresh);
        pipeline.intake().addListener(new SelectorWatch(options.series().devices()));
        workloads.start();
        DriverLease lease = new DriverLease(machine.source(), state.path(), Clock.systemUTC(), System::nanoTime);
        HandoverWatch handover = shutdown.closing(new HandoverWatch(
                new DriverHandover(health.checks().driverGrace()), machine.host(), cluster.facts(), lease, runner));
        handover.awaitFirstLook();
        shutdown.closing(machine.source()).start(planner.planFor(counters), pipeline.intake());
        counterSupply.watch(runner, this::reload);
        everySecond("handover-watch", () -> {
            handover.watchFiles();
            machine.tick();
        });
        return lease;
    }

    private HealthOutputs startHealth(RecordingStore recordings, Optional<OtlpExport> otlp) {
        List<Consumer<Report>> outputs = new ArrayList<>();
        outputs.add(report -> changes.incrementAndGet());
        cluster.publisher().ifPresent(publisher -> publisher.checkSilencesAgainst(monitor::reasons));
        cluster.publisher().ifPresent(publisher -> outputs.add(publisher::publish));
        slurm.ifPresent(channel -> outputs.add(channel::publish));
        otlp.ifPresent(export -> outputs.add(export::report));
        options.node()
                .reportFile()
                .ifPresent(file -> outputs.add(shutdown.closing(ReportFile.start(file, monitor::report, runner))));
        ScheduledExecutorService writer = runner.scheduler("recorder");
        shutdown.closing(writer::shutdownNow);
        HealthOutputs all = new HealthOutputs(
                monitor::report, outputs, xids, new FlightRecorder(pipeline.history(), recordings, writer), runner);
        monitor.addListener(all);
        shutdown.closing(monitor).start();
        rules.watch(runner, this::useRules);
        return all;
    }

    /** The kubelet cannot probe {@code /health} behind a password, but it does restart a container that ends. */
    private void giveUp() {
        if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
            LOG.error("Ending, so that the kubelet starts the agent again");
            log.flush();
            Runtime.getRuntime().halt(1);
        }
    }

    private void startControl(Path folder, DriverLease lease) {
        try {
            shutdown.closing(ControlServer.start(folder, new AgentControls(monitor, lease, this::telemetry), runner));
            LOG.info("State is kept in {}", folder);
        } catch (IOException failure) {
            LOG.warn(
                    "clear, silence, pause and resume will not work, since {} takes no socket: {}",
                    folder,
                    failure.toString());
        }
    }

    private void reload(CounterList list) {
        SamplingPlan plan = planner.planFor(list);
        pipeline.replan(plan);
        machine.source().replan(plan);
        counters = list;
        changes.incrementAndGet();
    }

    private void useRules(RuleSet site) {
        monitor.useRules(site);
        changes.incrementAndGet();
    }

    private List<String> workloadsOn(PciAddress pci) {
        return pipeline.intake().view().known().stream()
                .filter(gpu -> gpu.pci().equals(Optional.of(pci)))
                .flatMap(gpu -> workloads.namesOn(gpu).stream())
                .distinct()
                .toList();
    }

    private AgentState snapshot() {
        return snapshot(pipeline.gpus().read());
    }

    private AgentState snapshot(Readings readings) {
        return new AgentState(
                node,
                monitor.report(),
                readings,
                pipeline.ring().samplesAccepted(),
                pipeline.ring().samplesDropped(),
                counters,
                counterSupply.reloadError(),
                workloads.current(),
                workloads.usage(),
                workloads.status(),
                cluster.publisher().map(NodePublisher::status),
                new RulesStatus(
                        rules.current().files().stream().map(RuleFile::name).toList(),
                        rules.warnings(),
                        rules.reloadError()),
                runner.health(),
                RailReadings.of(machine.host()).rails(),
                repairs.get());
    }
}
