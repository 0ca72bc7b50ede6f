package dev.gpuvitals.health.host.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.HostProcess;
import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeProcessesTest {
    private static final int PID = 77001;
    private static final String ID = "3f6a8d4c".repeat(8);
    private static final String UID = "11111111_77aa_4d0e_9c11_0f3a6d2b8e41";

    private SimulatedHost host;

    @BeforeEach
    void layOut(@TempDir Path root) {
        host = SimulatedHost.at(root).build();
        describe(1, 0, "/init.scope", "");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            systemd            | containerd | 0    | /system.slice/containerd.service                    | ''       | true
            k3s                | k3s-server | 0    | /system.slice/k3s.service                           | ''       | true
            k3s under OpenRC   | containerd | 0    | /k3s                                                | ''       | true
            Docker under it    | dockerd    | 0    | /docker                                             | ''       | true
            RKE2               | kubelet    | 0    | /system.slice/rke2-agent.service                    | ''       | true
            MicroK8s           | kubelite   | 0    | /system.slice/snap.microk8s.daemon-kubelite.service | mnt      | true
            k0s                | kubelet    | 0    | /system.slice/k0sworker.service                     | ''       | true
            Talos              | kubelet    | 0    | /podruntime/kubelet                                 | mnt      | true
            Bottlerocket       | containerd | 0    | /runtime.slice/containerd.service                   | ''       | true
            OpenShift          | crio       | 0    | /system.slice/crio.service                          | mnt      | true
            RKE1               | kubelet    | 0    | /docker/ID                                          | mnt      | true
            RKE1 with systemd  | kubelet    | 0    | /system.slice/docker-ID.scope                       | mnt      | true
            a user's cron job  | kubelet    | 1000 | /system.slice/cron.service                          | ''       | false
            a login            | dockerd    | 0    | /user.slice/user-1000.slice/session-4.scope         | ''       | false
            a job              | k3s        | 0    | /system.slice/slurmstepd.scope/job_42/step_0        | ''       | false
            a job in cgroup v1 | crio       | 0    | /slurm/uid_0/job_42/step_0                          | ''       | false
            a job in no cgroup | kubelet    | 0    | /system.slice/slurmd.service                        | ''       | false
            rootless           | dockerd    | 1000 | /user.slice/user@1000.service/docker.service        | user mnt | false
            a user namespace   | containerd | 0    | /system.slice/ci.service                            | user     | false
            a pid namespace    | containerd | 0    | /system.slice/ci.service                            | pid      | false
            a pod              | kubelet    | 0    | /kubepods/besteffort/podUID/ID                      | pid net  | false
            a pod with hostPID | kubelet    | 0    | /kubepods.slice/kubepods-podUID.slice/crio-ID.scope | mnt      | false
            seen from a pod    | kubelet    | 0    | /../../podUID/ID                                    | mnt      | false
            kind               | kubelet    | 0    | /system.slice/docker-ID.scope/kubelet.slice         | pid net  | false
            Docker in Docker   | dockerd    | 0    | /docker/ID                                          | mnt      | false
            a short id         | dockerd    | 0    | /docker/3f6a8d4c2b1e                                | ''       | false
            its own network    | kubelet    | 0    | /docker/ID                                          | net      | false
            no privileges      | kubelet    | 0    | /docker/ID                                          | caps     | false
            """)
    void daemons(String what, String program, int user, String cgroup, String differs, boolean ofNode)
            throws IOException {
        host.processes().start(PID, program);
        describe(PID, user, cgroup, differs);
        assertThat(daemons(program).contains(PID)).isEqualTo(ofNode);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            its unit             | 0    | /system.slice/nvidia-fabricmanager.service                 | ''       | true
            a user of its own    | 998  | /system.slice/nvidia-fabricmanager.service                 | ''       | true
            started by hand      | 0    | /user.slice/user-0.slice/session-4.scope                   | ''       | true
            the driver container | 0    | /kubepods.slice/kubepods-podUID.slice/crio-ID.scope        | mnt net  | true
            a Talos extension    | 0    | /system/extensions                                         | pid mnt  | true
            a user               | 1000 | /system.slice/cron.service                                 | ''       | false
            a user's unit        | 1000 | /user.slice/user@1000.service/nvidia-fabricmanager.service | ''       | false
            a job                | 0    | /system.slice/slurmstepd.scope/job_42/step_0               | ''       | false
            root in a pod        | 0    | /kubepods/podUID/ID                                        | pid caps | false
            root in a container  | 0    | /docker/ID                                                 | pid caps | false
            a user namespace     | 0    | /kubepods/podUID/ID                                        | pid user | false
            """)
    void driverPrograms(String what, int user, String cgroup, String differs, boolean ofNode) throws IOException {
        host.processes().start(PID, "nv-fabricmanager");
        describe(PID, user, cgroup, differs);
        HostRoot root = new HostRoot(host.root());
        assertThat(NodeProcesses.driverPrograms(root, root.processes(), "nv-fabricmanager"))
                .hasSize(ofNode ? 1 : 0);
    }

    @Test
    void aNodeThatIsItselfInAPodAndAUserNamespaceHasItsOwnDaemons() throws IOException {
        describe(1, 100000, "/kubepods/podUID/ID/init.scope", "");
        host.processes().start(PID, "crio");
        describe(PID, 100000, "/kubepods/podUID/ID/system.slice/crio.service", "");
        assertThat(daemons("crio")).containsExactly(PID);

        describe(PID, 100000, "/kubepods/podUID/ID/kubepods/podUID/ID", "");
        assertThat(daemons("crio")).isEmpty();
    }

    @Test
    void whatATreeDoesNotSayIsNotHeldAgainstAProcess() throws IOException {
        host.processes().start(PID, "crio");
        assertThat(daemons("crio")).containsExactly(PID);

        host.files().write("/proc/" + PID + "/status", "Uid:\t0\t0\t0\t0\nNSpid:\t77001\t12\n");
        assertThat(daemons("crio")).isEmpty();
    }

    @Test
    void whereTheLinksAreHiddenTheMapOfUsersShowsANamespace() throws IOException {
        host.processes().start(PID, "crio");
        host.files().write("/proc/" + PID + "/uid_map", "         0          0 4294967295\n");
        assertThat(daemons("crio")).containsExactly(PID);

        host.files().write("/proc/" + PID + "/uid_map", "         0       1000          1\n");
        assertThat(daemons("crio")).isEmpty();
    }

    @Test
    void sudoUnderAnotherNameIsNoDaemon() throws IOException {
        host.processes().start(PID, "crio");
        describe(PID, 0, "/system.slice/cron.service", "");
        host.files().program("/usr/bin/sudo");
        host.files().link("/proc/" + PID + "/exe", "/usr/bin/sudo");
        assertThat(daemons("crio")).containsExactly(PID);

        Files.setAttribute(host.root().resolve("usr/bin/sudo"), "unix:mode", 04755);
        assertThat(daemons("crio")).isEmpty();
    }

    private List<Integer> daemons(String program) throws IOException {
        HostRoot root = new HostRoot(host.root());
        return NodeProcesses.daemons(root, root.processes(), program).stream()
                .map(HostProcess::pid)
                .toList();
    }

    /** {@code differs} names its own namespaces, and has {@code caps} for a container's default capabilities. */
    private void describe(int pid, int user, String cgroup, String differs) {
        String folder = "/proc/" + pid;
        String capabilities = differs.contains("caps") ? "00000000a80425fb" : "000001ffffffffff";
        host.files().write(folder + "/status", "Uid:" + ("\t" + user).repeat(4) + "\nCapBnd:\t" + capabilities + "\n");
        host.files()
                .write(folder + "/cgroup", "0::" + cgroup.replace("UID", UID).replace("ID", ID) + "\n");
        for (String kind : List.of("pid", "user", "net", "mnt")) {
            host.files().link(folder + "/ns/" + kind, kind + (differs.contains(kind) ? ":[2]" : ":[1]"));
        }
    }
}
