package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.health.host.HostRoot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Asks Docker, or a runtime with its API, which containers hold which GPUs. Owned by the tracker's thread. */
final class DockerClient implements MappingInput<HostContainer.Running> {
    static final int MAX_DEVICE_IDS = 16_384;

    private static final Duration DEADLINE = Duration.ofSeconds(5);
    private static final int OK = 200;
    private static final int NOT_FOUND = 404;

    private final HostRoot host;
    private final String socket;
    private final Duration deadline;

    /** A container's GPUs are fixed when it is made, so each is inspected once. */
    private final Map<String, List<String>> gpusById = new HashMap<>();

    /** Why an inspection failed, by id, oldest first; empty for a container that seems to have ended. */
    private final Map<String, String> failures = new LinkedHashMap<>();

    DockerClient(HostRoot host, String socket, Duration deadline) {
        this.host = host;
        this.socket = socket;
        this.deadline = deadline;
    }

    static MappingInput<HostContainer.Running> of(HostRoot host, String socket) {
        return new DockerClient(host, socket, DEADLINE);
    }

    /** A container that cannot be inspected is left out, and the others are kept. */
    @Override
    public HostContainer.Running read() throws IOException {
        try {
            if (!host.exists(socket)) {
                throw new IOException("no such socket; is Docker running, or does --container-runtime-socket differ?");
            }
            UnixHttp http = new UnixHttp(host.resolve(socket), deadline);
            Map<String, String> names = ContainerList.names(bodyOf(http.get("/containers/json")));
            gpusById.keySet().retainAll(names.keySet());
            failures.keySet().retainAll(names.keySet());
            inspectNew(http, names.keySet());
            List<String> refusals = failures.entrySet().stream()
                    .filter(failure -> !failure.getValue().isEmpty())
                    .map(failure -> socket + ": container " + names.get(failure.getKey()) + ": " + failure.getValue())
                    .sorted()
                    .toList();
            List<HostContainer> containers = new ArrayList<>();
            names.forEach(
                    (id, name) -> containers.add(new HostContainer(id, name, gpusById.getOrDefault(id, List.of()))));
            return new HostContainer.Running(containers, refusals);
        } catch (IOException failure) {
            throw new IOException(socket + ": " + failure.getMessage(), failure);
        }
    }

    /** Those that have failed go last and take turns, so one that hangs costs the others one round at most. */
    private void inspectNew(UnixHttp http, Set<String> ids) {
        List<String> waiting = new ArrayList<>(ids);
        waiting.removeIf(id -> gpusById.containsKey(id) || failures.containsKey(id));
        waiting.addAll(failures.keySet());
        long start = System.nanoTime();
        for (String id : waiting) {
            boolean again = failures.remove(id) != null;
            try {
                inspect(http, id, again);
            } catch (IOException failure) {
                failures.put(id, String.valueOf(failure.getMessage()));
            }
            if (System.nanoTime() - start > deadline.toNanos()) {
                break;
            }
        }
    }

    private void inspect(UnixHttp http, String id, boolean again) throws IOException {
        HttpReplyReader.Reply reply = http.get("/containers/" + id + "/json");
        // It has just ended, unless it is listed again: then a proxy refuses to inspect it.
        if (reply.status() == NOT_FOUND && !again) {
            failures.put(id, "");
            return;
        }
        List<String> gpus = GpuGrant.gpus(bodyOf(reply));
        if (gpusById.values().stream().mapToInt(List::size).sum() + gpus.size() > MAX_DEVICE_IDS) {
            throw new IOException("past the limit of " + MAX_DEVICE_IDS + " device ids for all containers");
        }
        gpusById.put(id, gpus);
    }

    private static byte[] bodyOf(HttpReplyReader.Reply reply) throws IOException {
        if (reply.status() != OK) {
            throw new IOException("HTTP status " + reply.status());
        }
        return reply.body();
    }
}
