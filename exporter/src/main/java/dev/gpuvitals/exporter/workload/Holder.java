package dev.gpuvitals.exporter.workload;

import dev.gpuvitals.exporter.text.Labels;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A container or a job that holds a GPU. A part that does not apply is empty.
 *
 * @param labels what its {@code DCGM_*} series gain; the names are valid, and none is a name that those series have
 */
public record Holder(
        String namespace, String pod, String container, String podUid, String job, SortedMap<String, String> labels) {

    /** Stands for the processes that belong to no known pod or job. */
    public static final Holder NOBODY = new Holder("", "", "", "", "", new TreeMap<>());

    public Holder {
        // As Labels will have them, so that every series names a holder alike.
        namespace = Labels.printable(namespace);
        pod = Labels.printable(pod);
        container = Labels.printable(container);
        job = Labels.printable(job);
        SortedMap<String, String> printable = new TreeMap<>(labels);
        printable.replaceAll((name, value) -> Labels.printable(value));
        labels = Collections.unmodifiableSortedMap(printable);
    }

    static Holder ofJob(String job) {
        return new Holder("", "", "", "", job, new TreeMap<>(Map.of("hpc_job", job)));
    }

    /** A container outside Kubernetes. dcgm-exporter keeps this label's name under {@code -o}. */
    static Holder ofContainer(String name) {
        return new Holder("", "", name, "", "", new TreeMap<>(Map.of("container", name)));
    }

    /** {@code namespace/pod}, the job, or the name of a container outside Kubernetes. */
    public String name() {
        if (!pod.isEmpty()) {
            return namespace + "/" + pod;
        }
        return job.isEmpty() ? container : job;
    }

    /** The same for one container or job, whichever share or claim it holds a device through. */
    List<String> identity() {
        return List.of(namespace, pod, container, job);
    }
}
