package dev.gpuvitals.e2e;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.gpuvitals.exporter.demo.DemoSource;
import dev.gpuvitals.health.thread.internal.DaemonThreads;
import dev.gpuvitals.health.thread.internal.Runner;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who may make a thread, who may know the demo, and which names may repeat. Each rule is also shown a violation. */
class ThreadsAndDemoTest {
    private static final JavaClasses PRODUCT = ProductClasses.ALL;
    private static final JavaClasses VIOLATIONS = new ClassFileImporter().importClasses(Violations.class);

    @Test
    void everyThreadComesFromTheOneFactory() {
        assertThat(strayThreads(PRODUCT)).as("take these from the Runner").isEmpty();
        assertThat(strayThreads(VIOLATIONS)).hasSize(4);
    }

    @Test
    void onlyTheWorkerHasThreadsThatNoRunnerOwns() {
        assertThat(PRODUCT.get(DaemonThreads.class).getDirectDependenciesToSelf())
                .extracting(use -> use.getOriginClass().getPackageName())
                .containsOnly(
                        "dev.gpuvitals.health.thread.internal",
                        "dev.gpuvitals.exporter.worker",
                        "dev.gpuvitals.exporter.source.nvml");
    }

    /** A second runner would hide its loops from the agent's metrics and from its liveness probe. */
    @Test
    void theAgentHasOneRunner() {
        assertThat(secondRunners(PRODUCT)).as("pass the command's Runner").isEmpty();
        assertThat(secondRunners(VIOLATIONS)).hasSize(1);
    }

    @Test
    void onlyTheDemoKnowsSimulatedCode() {
        assertThat(usesOfTheDemo(PRODUCT)).isEmpty();
        assertThat(usesOfTheDemo(VIOLATIONS)).isNotEmpty();
    }

    @Test
    void noSimpleNameIsUsedTwice() {
        Map<String, List<String>> byName = PRODUCT.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(groupingBy(JavaClass::getSimpleName, mapping(JavaClass::getName, toList())));
        byName.values().removeIf(types -> types.size() == 1);

        // Both classes of this name are released.
        assertThat(byName).containsOnlyKeys("ProcessTable");
    }

    private static List<String> strayThreads(JavaClasses classes) {
        return calls(classes)
                .filter(call -> makesAThread(call) && !call.getOriginOwner().isEquivalentTo(DaemonThreads.class))
                .map(JavaAccess::getDescription)
                .toList();
    }

    private static boolean makesAThread(JavaCodeUnitAccess<?> call) {
        JavaClass owner = call.getTargetOwner();
        if (call.getName().equals("<init>")) {
            return Stream.of(Thread.class, Timer.class, ForkJoinPool.class).anyMatch(owner::isAssignableTo)
                    || (owner.getPackageName().startsWith("java.")
                            && owner.isAssignableTo(ThreadPoolExecutor.class)
                            && !takes(call, ThreadFactory.class));
        }
        if (owner.isEquivalentTo(Executors.class)) {
            return call.getName().matches("new.*|.*ThreadFactory") && !takes(call, ThreadFactory.class);
        }
        return owner.isEquivalentTo(CompletableFuture.class)
                && call.getName().endsWith("Async")
                && !takes(call, Executor.class);
    }

    private static boolean takes(JavaCodeUnitAccess<?> call, Class<?> parameter) {
        return call.getTarget().getRawParameterTypes().stream().anyMatch(type -> type.isEquivalentTo(parameter));
    }

    /** A released method that takes no runner makes one for its caller, so the product must not call it. */
    private static List<String> secondRunners(JavaClasses classes) {
        return calls(classes)
                .filter(call ->
                        call.getName().equals("<init>") && call.getTargetOwner().isEquivalentTo(Runner.class))
                .map(JavaAccess::getOrigin)
                .filter(maker -> !maker.getOwner().isAssignableTo(Callable.class))
                .flatMap(maker -> maker.getAccessesToSelf().stream())
                .filter(use -> !isAdapter(use.getOrigin()) && !looksOnce(use.getOriginOwner()))
                .map(JavaAccess::getDescription)
                .toList();
    }

    /** {@code doctor} and {@code explain} report no loop's health, so it does not matter which runner has their threads. */
    private static boolean looksOnce(JavaClass type) {
        return type.getName()
                .matches("dev\\.gpuvitals\\.(exporter\\.doctor\\..*|health\\.monitor\\.((Log)?Examiner|HostJudge))");
    }

    private static List<String> usesOfTheDemo(JavaClasses classes) {
        return classes.stream()
                .filter(type -> !isDemo(type))
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(use -> isDemo(use.getTargetOwner()) && !isAdapter(use.getOrigin()))
                // The command chooses between the real machine and the demo's.
                .filter(use -> !(use.getOriginOwner().getSimpleName().equals("ServeCommand")
                        && use.getTargetOwner().getSimpleName().equals("DemoMachine")))
                // The class archive is made from a run of the demo.
                .filter(use -> !use.getOriginOwner().getSimpleName().equals("Rehearsal"))
                .map(JavaAccess::getDescription)
                .toList();
    }

    private static boolean isDemo(JavaClass type) {
        return type.getName()
                .matches(
                        "dev\\.gpuvitals\\.(health\\.simulated\\.|exporter\\.demo\\.|exporter\\.agent\\.DemoMachine).*");
    }

    private static boolean isAdapter(JavaCodeUnit code) {
        return code.isAnnotatedWith(Deprecated.class) || code.getOwner().isAnnotatedWith(Deprecated.class);
    }

    private static Stream<JavaCodeUnitAccess<?>> calls(JavaClasses classes) {
        return classes.stream().flatMap(type -> type.getCodeUnitAccessesFromSelf().stream());
    }

    /** Never run; only its bytecode is read. */
    static final class Violations {
        List<Object> threads(Runnable work) {
            return List.of(
                    new Thread(work), new Timer(), Executors.newCachedThreadPool(), CompletableFuture.runAsync(work));
        }

        Runner ownRunner() {
            return new Runner();
        }

        Object callsOwnRunner() {
            return ownRunner();
        }

        Object demo() {
            return new DemoSource(1);
        }
    }
}
