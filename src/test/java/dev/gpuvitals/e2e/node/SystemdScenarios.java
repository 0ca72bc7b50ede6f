package dev.gpuvitals.e2e.node;

import static dev.gpuvitals.e2e.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.testing.ChildProcess;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The .deb and its unit under systemd. */
class SystemdScenarios extends PackagedNode {
    @Test
    void aWrongFlagFailsTheStart() {
        node.run("echo 'ARGS=--no-such-flag' >>/etc/default/gpu-vitals");
        assertThat(node.attempt("systemctl restart gpu-vitals").exitCode()).isNotZero();
        eventually(() -> assertThat(journal("debug")).contains("--no-such-flag"));

        node.run("sed -i /no-such-flag/d /etc/default/gpu-vitals; systemctl restart gpu-vitals");
        assertThat(agent.status().path("node").asText()).isEqualTo(TestNode.NAME);
    }

    @Test
    void anEarlyReloadIsSurvived() {
        assertThat(node.attempt("type -P kill").exitCode())
                .as("the node has no kill program")
                .isNotZero();
        for (String start : new String[] {"start", "start --no-block"}) {
            node.run("systemctl stop gpu-vitals; systemctl " + start + " gpu-vitals; systemctl reload gpu-vitals");
            agent.awaitHealthy();
            assertThat(property("NRestarts")).as(start).isEqualTo("0");
        }
    }

    @Test
    void theWatchdogRestartsAStuckAgentAndLeavesASoundOne() throws InterruptedException {
        assertThat(property("WatchdogUSec")).isNotIn("0", "infinity");
        Duration watchdog = Duration.ofSeconds(15);
        node.write(
                "/etc/systemd/system/gpu-vitals.service.d/sooner.conf",
                "[Service]\nRestartSec=1\nWatchdogSec=" + watchdog.toSeconds());
        node.run("systemctl daemon-reload; systemctl restart gpu-vitals");
        String first = property("MainPID");
        Thread.sleep(watchdog.plusSeconds(3).toMillis());
        assertThat(property("MainPID")).isEqualTo(first);

        node.run("systemctl kill gpu-vitals --kill-who main --signal STOP");

        eventually(() -> assertThat(property("MainPID")).isNotIn(first, "0"));
        agent.awaitHealthy();
        assertThat(journal("debug")).contains("Watchdog timeout");
        assertThat(agent.incidents()).isEmpty();
    }

    @Test
    void aCriticalIncidentReachesTheJournalAsAnError() {
        assertThat(journal("err")).isEmpty();

        logXid79();

        eventually(() -> assertThat(journal("err")).contains("GpuFallenOffBus"));
    }

    @Test
    void doctorBesideTheAgentUsesItsReadings() {
        assertThat(doctor("healthy").orFail()).contains("HEALTHY: no fault");
        assertThat(librariesLoadedBy("healthy")).contains("libjvm").doesNotContain("libdcgm", "libnvidia-ml");

        node.run("gpu lose");
        eventually(() -> assertThat(agent.status().path("status").asText()).isEqualTo("unhealthy"));
        ChildProcess.Result lost = doctor("lost");
        assertThat(lost.output()).contains("UNHEALTHY: GpuFallenOffBus");
        assertThat(lost.exitCode()).isEqualTo(2);

        node.run("gpu restore; systemctl stop gpu-vitals");
        doctor("alone");
        assertThat(librariesLoadedBy("alone")).contains("libdcgm");
    }

    @Test
    void aUsersProcessesNamedLikeRuntimesRaiseNothing() throws InterruptedException {
        node.run("""
                for name in kubelet containerd dockerd k3s; do
                    install -D /bin/bash /home/tenant/$name
                    systemd-run --uid nobody --unit tenant-$name /home/tenant/$name -c 'sleep infinity; exit' server \\
                        --container-runtime-endpoint=unix:///run/containerd/containerd.sock
                done
                """);
        // A new agent looks for a runtime at once, where a running one would wait for its next search.
        node.run("systemctl restart gpu-vitals");

        Thread.sleep(TestNode.LONGEST_GRACE.toMillis());

        assertThat(node.run("cat /proc/[0-9]*/comm || true").lines())
                .contains("kubelet", "containerd", "dockerd", "k3s");
        assertThat(agent.incidents()).isEmpty();
        agent.awaitHealthy();
    }

    private String property(String name) {
        return node.run("systemctl show gpu-vitals --value --property " + name);
    }

    private String journal(String lowestPriority) {
        return node.run("journalctl --quiet --unit gpu-vitals --output cat --priority " + lowestPriority);
    }

    /** The loader lists what each process of this run loads, under the run's name. */
    private ChildProcess.Result doctor(String name) {
        return node.attempt("LD_DEBUG=files LD_DEBUG_OUTPUT=/tmp/" + name + " gpu-vitals doctor");
    }

    private String librariesLoadedBy(String name) {
        return node.run("grep --no-filename 'calling init' /tmp/" + name + ".* | cut -d: -f3 | sort -u");
    }
}
