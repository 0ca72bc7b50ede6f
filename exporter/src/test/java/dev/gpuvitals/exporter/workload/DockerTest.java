package dev.gpuvitals.exporter.workload;

import static dev.gpuvitals.exporter.workload.FakeDocker.LIST;
import static dev.gpuvitals.exporter.workload.FakeDocker.inspect;
import static dev.gpuvitals.exporter.workload.FakeDocker.inspectPath;
import static dev.gpuvitals.exporter.workload.FakeDocker.ok;
import static dev.gpuvitals.exporter.workload.FakeDocker.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DockerTest {
    @TempDir
    Path root;

    private Path link;
    private FakeDocker docker;
    private MappingInput<HostContainer.Running> client;

    @BeforeEach
    void start() throws IOException {
        // As on most hosts. Outside the root, the link would lead to the machine's own socket.
        link = Files.createSymbolicLink(
                Files.createDirectory(root.resolve("var")).resolve("run"), Path.of("/run"));
        docker = new FakeDocker(root.resolve("run/test-docker.sock"));
        client = DockerClient.of(new HostRoot(root), Scene.DOCKER);
    }

    @AfterEach
    void stop() throws IOException {
        docker.close();
        Files.delete(link);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "[{'Driver':'','Count':-1,'DeviceIDs':null,'Capabilities':[['gpu']]}] | 1 | all",
                "[{'DeviceIDs':['0','GPU-bbbb','0'],'Capabilities':[['compute','GPU']]}] | all | 0 GPU-bbbb",
                "[{'Driver':'nvidia','Count':-1},{'Driver':'nvidia','DeviceIDs':['1']}] | all | 1",
                "[{'Count':2,'Capabilities':[['gpu']]}] | all | ``",
                "[{'Driver':'nvidia','DeviceIDs':['none']}] | all | ``",
                "[{'Driver':'cdi','DeviceIDs':['nvidia.com/gpu=1','intel.com/npu=0']}] | all | 1",
                "[{'Driver':'tpu','Count':-1,'Capabilities':[['tpu']]}] | 1 | 1",
                "null | 1, MIG-1111,,1 | 1 MIG-1111",
                "[] | ALL | all",
                "[] | void | ``",
                "[] | `` | ``"
            })
    void requestsOutrankTheVariable(String requests, String variable, String gpus) throws IOException {
        String reply = inspect(requests.replace('\'', '"'), "NVIDIA_VISIBLE_DEVICES=" + variable);

        assertThat(String.join(" ", GpuGrant.gpus(reply.getBytes(UTF_8)))).isEqualTo(gpus);
    }

    @Test
    void aNameIsSpelledAsDcgmExporterDoesAndAnOddIdIsNeverRequested() throws IOException {
        String list = """
                [{"Id":"a","Names":["/web/db","/db"]}, {"Id":"0123456789abcdef","Names":null},
                 {"Id":"c","Names":["/ x\\n\\"y "]}, {"Id":"d","Names":["/x%s"]}, {"Id":"../info?"}, {"Id":"e f"}, null]
                """.formatted("é".repeat(100));

        assertThat(ContainerList.names(list.getBytes(UTF_8)).values())
                .containsExactly("db", "0123456789ab", "x_\"y", "x" + "é".repeat(63));
    }

    @Test
    void inspectsEachContainerOnceAndFollowsItsName() throws IOException {
        docker.run("a", "b");
        assertThat(client.read().containers()).containsExactly(onFirst("a"), onFirst("b"));

        docker.replies.put(LIST, "HTTP/1.0 200 OK\r\n\r\n[{\"Id\":\"a\",\"Names\":[\"/renamed\"]}]");
        assertThat(client.read().containers()).containsExactly(new HostContainer("a", "renamed", List.of("0")));
        assertThat(docker.requests).containsExactly(LIST, inspectPath("a"), inspectPath("b"), LIST);
    }

    @Test
    void followsADaemonThatGoesAndComesBack() throws IOException {
        docker.close();
        assertThatThrownBy(client::read).hasMessageStartingWith(Scene.DOCKER + ": no such socket");

        docker = new FakeDocker(root.resolve("run/test-docker.sock"));
        docker.run("a");
        assertThat(client.read().containers()).containsExactly(onFirst("a"));
    }

    @Test
    void aContainerThatEndsIsNoErrorButOneThatIsNeverShownIs() throws IOException {
        docker.replies.put(inspectPath("a"), status(404));
        docker.run("a", "b");

        assertThat(client.read().refusals()).isEmpty();
        HostContainer.Running again = client.read();
        assertThat(again.refusals()).containsExactly(Scene.DOCKER + ": container a: HTTP status 404");
        assertThat(again.containers()).contains(onFirst("b"));
        docker.run("b");
        assertThat(client.read().refusals()).isEmpty();
    }

    @Test
    void aContainerThatHangsHoldsUpNoOther() throws IOException {
        client = new DockerClient(new HostRoot(root), Scene.DOCKER, Duration.ofSeconds(1));
        docker.replies.put(inspectPath("stuck"), FakeDocker.SILENCE);
        docker.run("stuck", "b");

        await().ignoreExceptions().untilAsserted(() -> {
            HostContainer.Running running = client.read();
            assertThat(running.containers()).contains(onFirst("b"));
            assertThat(running.refusals()).containsExactly(Scene.DOCKER + ": container stuck: no answer within 1 s");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter2 is not HTTP\r\n\r\n",
                "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n[]",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[]\r\n",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nhunter2\r\n",
                "HTTP/1.1 200 OK\r\n\r\n[{\"Id\":hunter2}]",
                "HTTP/1.1 200 OK\r\n\r\n[{\"Id\":\"a\"}",
                "HTTP/1.1 200 OK\r\n\r\n{\"message\":\"hunter2\"}",
                "HTTP/1.1 200 OK\r\n\r\n",
                "HTTP/1.1 301 Moved\r\nLocation: /hunter2\r\n\r\n",
                "HTTP/1.1 403 Forbidden\r\n\r\nhunter2"
            })
    void aBadReplyIsRefusedAndNotQuoted(String reply) {
        docker.replies.put(LIST, reply);

        assertThatThrownBy(client::read)
                .isInstanceOf(IOException.class)
                .hasMessageStartingWith(Scene.DOCKER + ": ")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void readsALargeReplyAndRefusesWhatIsPastALimit() throws IOException {
        docker.replies.put(LIST, ok("[" + " ".repeat(HttpReplyReader.MAX_BODY_BYTES - 2) + "]"));
        assertThat(client.read().containers()).isEmpty();

        docker.replies.put(LIST, ok("[" + " ".repeat(HttpReplyReader.MAX_BODY_BYTES) + "]"));
        assertThatThrownBy(client::read).hasMessageEndingWith("larger than the limit of 10 MiB");

        docker.run(numbers(ContainerList.MAX_CONTAINERS + 1));
        assertThatThrownBy(client::read).hasMessageEndingWith("more than the limit of 2048 running containers");

        docker.replies.put(inspectPath("a"), withIds(GpuGrant.MAX_IDS + 1));
        docker.run("a");
        assertThat(client.read().refusals()).singleElement().asString().contains("limit of 256 device ids");
    }

    @Test
    void refusesTooManyIdsInAll() throws IOException {
        String[] names = numbers(DockerClient.MAX_DEVICE_IDS / GpuGrant.MAX_IDS + 1);
        for (String name : names) {
            docker.replies.put(inspectPath(name), withIds(GpuGrant.MAX_IDS));
        }
        docker.run(names);

        await().untilAsserted(() -> assertThat(client.read().refusals())
                .containsExactly(
                        Scene.DOCKER + ": container 64: past the limit of 16384 device ids for all containers"));
    }

    @Test
    void theTrackerMapsOnItsOwnThread() {
        docker.run("trainer");
        try (WorkloadTracker tracker =
                WorkloadTracker.of(Scene.settings("off", "containers"), new HostRoot(root), Optional.empty(), "node")) {
            tracker.entities(Scene.ENTITIES);
            tracker.start();

            await().untilAsserted(() -> assertThat(tracker.namesOn(Scene.FIRST)).containsExactly("trainer"));
        }
    }

    private static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    private static String withIds(int count) {
        String ids = IntStream.range(0, count).mapToObj(Integer::toString).collect(Collectors.joining(","));
        return ok(inspect("null", "NVIDIA_VISIBLE_DEVICES=" + ids));
    }

    private static HostContainer onFirst(String name) {
        return new HostContainer(name, name, List.of("0"));
    }
}
