package dev.gpuvitals.health.host.internal;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;

class CgroupTest {
    @Property(seed = "7", tries = 300)
    void noNameBelowAPodLeadsOutOfIt(@ForAll @Chars({'/', '.', ':', 'a', '0', '-', '_', ' '}) String below) {
        String uid = "11111111-77aa-4d0e-9c11-0f3a6d2b8e41";
        Cgroup cgroup = Cgroup.parse("0::/kubepods/pod" + uid + "/" + below + "\n", "0::/init.scope\n");
        assertThat(cgroup.kind()).isEqualTo(Cgroup.Kind.POD);
        assertThat(cgroup.pod()).contains(uid);
    }

    @Property(seed = "7", tries = 300)
    void whatIsSharedWithProcessOneSaysNothing(@ForAll String path) {
        String file = "4:memory:/kubepods/" + path + "\n0::/user.slice/" + path + "\n";
        assertThat(Cgroup.parse(file, file).kind()).isEqualTo(Cgroup.Kind.SYSTEM);
    }
}
