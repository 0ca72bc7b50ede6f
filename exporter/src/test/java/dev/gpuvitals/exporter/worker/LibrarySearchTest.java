package dev.gpuvitals.exporter.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gpuvitals.health.host.HostRoot;
import dev.gpuvitals.health.simulated.SimulatedHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibrarySearchTest {
    @TempDir
    Path top;

    @Test
    void triesThePathThenEachDriverRootThenTheSystem() throws IOException {
        List<Path> inOrder = new ArrayList<>();
        for (String folder : List.of(
                "path",
                "host/run/nvidia/driver/usr/lib64",
                "host/usr/lib64",
                "host/home/kubernetes/bin/nvidia/lib64",
                "system/usr/lib64")) {
            inOrder.add(library(folder + "/lib.so.1", 2));
        }
        for (Path library : inOrder) {
            assertThat(find("lib.so.1")).contains(library);
            Files.delete(library);
        }
        assertThat(find("lib.so.1")).isEmpty();
    }

    @Test
    void anEarlierPlaceBeatsANewerName() throws IOException {
        library("system/usr/lib64/lib.so.4", 2);
        Path older = library("path/lib.so.3", 2);
        assertThat(find("lib.so.4", "lib.so.3")).contains(older);
    }

    @Test
    void anAbsoluteLinkStaysInItsDriverRoot() throws IOException {
        library("host/opt/lib.so.550", 2);
        Path inside = library("host/run/nvidia/driver/opt/lib.so.550", 2);
        Path folder = Files.createDirectories(top.resolve("host/run/nvidia/driver/usr/lib64"));
        Files.createSymbolicLink(folder.resolve("lib.so.1"), Path.of("/opt/lib.so.550"));
        assertThat(find("lib.so.1")).contains(inside);
    }

    @Test
    void readsTheLoadersFoldersAndSkipsThe32BitLibrary() throws IOException {
        library("system/usr/lib/lib.so.1", 1);
        Path listed = library("system/opt/nvidia/lib.so.1", 2);
        Path settings = Files.createDirectories(top.resolve("system/etc/ld.so.conf.d"));
        Files.writeString(settings.resolve("nvidia.conf"), "# a comment\n/opt/nvidia\n");
        assertThat(find("lib.so.1")).contains(listed);
    }

    @Test
    void whatTheLoaderCanFindIsNotOutOfReach() throws IOException {
        Path onHost = library("host/usr/lib64/lib.so.1", 2);
        assertThat(search().findOutOfReach("lib.so.1")).contains(onHost);

        library("system/usr/lib64/lib.so.1", 2);
        assertThat(search().findOutOfReach("lib.so.1")).isEmpty();
    }

    @Test
    void theRuntimesMountNamespaceIsSearchedAndATenantsIsNot() throws IOException {
        SimulatedHost node = SimulatedHost.at(top.resolve("host")).hostDriver().build();
        node.processes().start(900, "containerd");
        node.files().write("/proc/900/status", "Uid:\t1000\t1000\t1000\t1000\n");
        library("host/proc/900/root/run/nvidia/driver/usr/lib64/lib.so.1", 2);
        assertThat(find("lib.so.1")).isEmpty();

        Path real = library("host/proc/1342/root/run/nvidia/driver/usr/lib64/lib.so.1", 2);
        assertThat(find("lib.so.1")).contains(real);
    }

    @Test
    void aLibraryThatAnyUserCouldHavePutThereIsPassedOver() throws IOException {
        Path library = library("host/home/kubernetes/bin/nvidia/lib64/lib.so.1", 2);
        for (Path open : List.of(library, top.resolve("host/home/kubernetes"))) {
            Files.setAttribute(open, "unix:mode", 0777);
            assertThat(find("lib.so.1")).isEmpty();
            Files.setAttribute(open, "unix:mode", 0755);
            assertThat(find("lib.so.1")).contains(library);
        }
    }

    private Optional<Path> find(String... names) {
        return search().find(names);
    }

    private LibrarySearch search() {
        return new LibrarySearch(
                ":" + top.resolve("path"), new HostRoot(top.resolve("host")), new HostRoot(top.resolve("system")));
    }

    private Path library(String path, int elfClass) throws IOException {
        Files.createDirectories(top.resolve(path).getParent());
        return Files.write(top.resolve(path), new byte[] {0x7f, 'E', 'L', 'F', (byte) elfClass});
    }
}
