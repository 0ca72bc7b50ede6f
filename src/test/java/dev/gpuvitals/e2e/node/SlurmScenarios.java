package dev.gpuvitals.e2e.node;

import static dev.gpuvitals.e2e.node.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The .deb under Slurm, set up as the manual says. Slurm polls only once a scenario tells it to. */
class SlurmScenarios extends PackagedNode {
    private static final String OUR_REASON = "gpu-vitals: GpuFallenOffBus";

    @BeforeEach
    void startSlurm() {
        node.run("""
                cat >>/etc/slurm/slurm.conf <<END
                Prolog=/usr/lib/gpu-vitals/deploy/slurm/prolog
                SchedulerParameters=nohold_on_prolog_fail
                END
                set-up-slurm
                """);
    }

    @Test
    void aFaultDrainsAtOnceAndRecoveryUndrains() {
        node.run("systemctl enable --now gpu-vitals-slurm.path");

        node.run("gpu lose");
        eventually(() -> assertThat(state()).isEqualTo("drained " + OUR_REASON));

        node.run("gpu restore");
        startPolling();
        eventually(() -> assertThat(state()).isEqualTo("idle none"));
        assertThat(node.run("srun hostname")).endsWith(TestNode.NAME);
    }

    @Test
    void thePrologRefusesAJobOnABrokenNodeOnly() {
        assertThat(node.run("srun hostname")).endsWith(TestNode.NAME);
        logXid79();
        eventually(() -> assertThat(node.run("cat /run/gpu-vitals/report")).startsWith("UNHEALTHY"));
        eventually(() -> assertThat(state()).isEqualTo("idle none"));

        String job = node.run("sbatch --parsable --chdir /tmp --wrap 'touch /tmp/job-ran'");

        eventually(() -> assertThat(state()).isEqualTo("drained " + OUR_REASON));
        eventually(() -> assertThat(node.run("scontrol show job " + job)).contains("JobState=PENDING", "Restarts=1"));
        assertThat(node.run("ls /tmp")).doesNotContain("job-ran");
    }

    @Test
    void aNodeThatWentDownKeepsNoStaleReason() {
        node.run("systemctl enable --now gpu-vitals-slurm.path");
        logXid79();
        eventually(() -> assertThat(state()).isEqualTo("drained " + OUR_REASON));
        node.run("echo SlurmdTimeout=5 >>/etc/slurm/slurm.conf; scontrol reconfigure; systemctl stop slurmd");
        eventually(() -> assertThat(node.run("scontrol show node")).contains("State=DOWN+DRAIN", OUR_REASON));

        node.run("sed -i /SlurmdTimeout/d /etc/slurm/slurm.conf");
        node.reboot();
        agent.awaitHealthy();
        startPolling();

        eventually(() -> assertThat(state()).startsWith("down ").contains("healthy again"));
    }

    private void startPolling() {
        node.run("""
                cat >>/etc/slurm/slurm.conf <<END
                HealthCheckProgram=/usr/lib/gpu-vitals/deploy/slurm/health-check
                HealthCheckInterval=10
                END
                systemctl restart slurmctld slurmd
                """);
    }

    /** The node's state and its reason. */
    private String state() {
        return node.run("sinfo --noheader --format '%T %E'");
    }
}
