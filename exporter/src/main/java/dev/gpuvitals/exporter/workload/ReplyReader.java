package dev.gpuvitals.exporter.workload;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.WireFormat;
import dev.gpuvitals.exporter.workload.wire.ClaimResource;
import dev.gpuvitals.exporter.workload.wire.ContainerDevices;
import dev.gpuvitals.exporter.workload.wire.ContainerResources;
import dev.gpuvitals.exporter.workload.wire.DynamicResource;
import dev.gpuvitals.exporter.workload.wire.ListPodResourcesResponse;
import dev.gpuvitals.exporter.workload.wire.PodResources;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes the GPU allocations out of the kubelet's reply and skips the rest unread. As objects, a reply that lists other
 * plugins' devices by the hundred thousand would not fit in the heap.
 */
final class ReplyReader {
    static final int MAX_ALLOCATIONS = 16_384;

    private final List<String> resourceNames;

    ReplyReader(List<String> resourceNames) {
        this.resourceNames = resourceNames;
    }

    List<Allocation> parse(InputStream reply) throws IOException {
        return new Pass(CodedInputStream.newInstance(reply)).reply();
    }

    private boolean isGpu(String resource) {
        return resource.equals("nvidia.com/gpu")
                || resource.startsWith("nvidia.com/mig-")
                || resourceNames.contains(resource);
    }

    /** One walk over a reply. Go writes fields in the order of their numbers, so each name comes before what it names. */
    private final class Pass {
        private final CodedInputStream in;
        private final List<Allocation> found = new ArrayList<>();
        private String namespace = "";
        private String pod = "";
        private String container = "";
        private String resource = "";

        Pass(CodedInputStream in) {
            this.in = in;
        }

        List<Allocation> reply() throws IOException {
            fields(field -> {
                if (field == ListPodResourcesResponse.POD_RESOURCES_FIELD_NUMBER) {
                    message(this::podField);
                } else {
                    skip();
                }
            });
            return found;
        }

        private void podField(int field) throws IOException {
            switch (field) {
                case PodResources.NAME_FIELD_NUMBER -> pod = in.readString();
                case PodResources.NAMESPACE_FIELD_NUMBER -> namespace = in.readString();
                case PodResources.CONTAINERS_FIELD_NUMBER -> message(this::containerField);
                default -> skip();
            }
        }

        private void containerField(int field) throws IOException {
            switch (field) {
                case ContainerResources.NAME_FIELD_NUMBER -> container = in.readString();
                case ContainerResources.DEVICES_FIELD_NUMBER -> message(this::devicesField);
                case ContainerResources.DYNAMIC_RESOURCES_FIELD_NUMBER ->
                    claim(in.readMessage(DynamicResource.parser(), ExtensionRegistryLite.getEmptyRegistry()));
                default -> skip();
            }
        }

        private void devicesField(int field) throws IOException {
            if (field == ContainerDevices.RESOURCE_NAME_FIELD_NUMBER) {
                resource = in.readString();
            } else if (field == ContainerDevices.DEVICE_IDS_FIELD_NUMBER
                    && (isGpu(resource) || resource.startsWith("nvidia.com/"))) {
                // The domain holds renamed GPUs, such as gpu.shared, and also network cards.
                String id = in.readString();
                if (isGpu(resource) || id.startsWith("GPU-") || id.startsWith("MIG-")) {
                    add(new Allocation.PluginDevice(id));
                }
            } else {
                skip();
            }
        }

        private void claim(DynamicResource claim) throws IOException {
            for (ClaimResource device : claim.getClaimResourcesList()) {
                if (device.getDriverName().equals(Allocation.Claim.DRIVER)) {
                    add(new Allocation.Claim(
                            claim.getClaimNamespace(),
                            claim.getClaimName(),
                            device.getPoolName(),
                            device.getDeviceName()));
                }
            }
        }

        private void add(Allocation.Grant grant) throws IOException {
            if (found.size() == MAX_ALLOCATIONS) {
                throw new IOException("more than the limit of " + MAX_ALLOCATIONS + " GPU allocations");
            }
            found.add(new Allocation(new Allocation.Container(namespace, pod, container), grant));
        }

        private void message(FieldReader reader) throws IOException {
            int outer = in.pushLimit(in.readRawVarint32());
            fields(reader);
            if (in.getBytesUntilLimit() > 0) {
                throw new IOException("the reply is cut short");
            }
            in.popLimit(outer);
        }

        private void fields(FieldReader reader) throws IOException {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                    reader.read(WireFormat.getTagFieldNumber(tag));
                } else {
                    skip();
                }
            }
        }

        private void skip() throws IOException {
            in.skipField(in.getLastTag());
        }
    }

    private interface FieldReader {
        void read(int field) throws IOException;
    }
}
