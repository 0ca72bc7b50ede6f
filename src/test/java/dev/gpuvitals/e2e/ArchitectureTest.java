package dev.gpuvitals.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = ProductClasses.ALL;

    @Test
    void theBindingsNeedOnlyJna() {
        classes()
                .that()
                .resideInAPackage("dev.gpuvitals.bindings..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.gpuvitals.bindings..", "com.sun.jna..", "java..", "org.jspecify..", "")
                .check(PRODUCT);
    }

    @Test
    void healthKnowsNoOtherModule() {
        noClasses()
                .that()
                .resideInAPackage("dev.gpuvitals.health..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.gpuvitals.bindings..", "dev.gpuvitals.fleet..", "dev.gpuvitals.exporter..")
                .check(PRODUCT);
    }

    @Test
    void onlyCommandsThatSpanNodesUseTheFleet() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.gpuvitals.fleet..", "..exporter.controller..")
                .and()
                .haveNameNotMatching(".*[.](Main|ExplainCommand)([$].*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.gpuvitals.fleet..")
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "com.sun.jna.., dev.gpuvitals.bindings..",
        "..raw.., dev.gpuvitals.bindings..",
        // These are in lib/controller, which no other command has on its class path.
        "io.fabric8.., ..fleet.kubernetes..",
        "tools.jackson.., ..fleet.kubernetes..",
        "org.snakeyaml.engine.., ..fleet.kubernetes..",
        "..fleet.kubernetes.., ..fleet.kubernetes.. ..fleet.controller..",
        "io.grpc.., dev.gpuvitals.health.rpc",
        "io.opentelemetry.., ..exporter.otlp..",
        "io.undertow.., ..exporter.http.. ..health.rpc.internal",
        "io.micrometer.., ..exporter.metrics..",
        "com.lmax.., ..exporter.ring..",
        "..exporter.source.dcgm.., ..exporter.source.dcgm.. ..exporter.worker..",
        "..exporter.source.nvml.., ..exporter.source.nvml.. ..exporter.worker..",
        "..exporter.worker.., ..exporter.worker..",
        "..exporter.demo.., ..exporter.demo.. ..exporter.agent.. ..exporter.workload..",
    })
    void eachLibraryAndNativeSourceStaysAtItsEdge(String used, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(users.split(" "))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(used)
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        // A released class that only adapts its replacement must stay in its package.
        slices().matching("dev.gpuvitals.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(annotatedWith(Deprecated.class), alwaysTrue())
                .check(PRODUCT);
    }

    /** These released members see only the built-in reasons and the five first conditions. */
    @ParameterizedTest
    @CsvSource({"Finding, reason", "Finding, causedBy", "Finding$Key, reason", "Report, conditions", "Condition, type"})
    void nothingLosesASitesReasonOrCondition(String type, String method) {
        JavaMethod closed = PRODUCT.get("dev.gpuvitals.health.model." + type).getMethod(method);
        assertThat(closed.getAccessesToSelf())
                .filteredOn(call -> !call.getOriginOwner().getPackageName().endsWith(".model"))
                .extracting(call -> call.getOrigin().getFullName())
                .isEmpty();
    }

    /** A later stage takes what an earlier one gives it, and is unknown to it. */
    @ParameterizedTest
    @CsvSource({
        "..health.log.. ..health.rule.., ..logcheck.. ..lifecycle.. ..diagnosis.. ..monitor.. ..health.kube..",
        "..logcheck.. ..health.gpu.. ..health.driver.. ..health.runtime.. ..health.operator.. ..health.fabric.. ..health.script..,"
                + " ..lifecycle.. ..diagnosis.. ..monitor.. ..health.kube..",
        "..lifecycle.. ..diagnosis.., ..logcheck.. ..monitor.. ..health.journal.. ..health.kube..",
    })
    void healthFlowsOneWay(String earlier, String later) {
        noClasses()
                .that()
                .resideInAnyPackage(earlier.split(" "))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(later.split(" "))
                .check(PRODUCT);
    }

    @Test
    void noStaticFieldIsReassigned() {
        // JNA binds a library once for the whole process, and the raw packages remember that.
        fields().that()
                .areStatic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage("..raw..")
                .should()
                .beFinal()
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(PRODUCT).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
    }
}
