package dev.gpuvitals.exporter.config;

import dev.gpuvitals.exporter.sample.Entity;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which entities get {@code DCGM_*} series. Health checks see every GPU whatever this says. */
public final class DeviceSelection {
    private final Selector gpus;
    private final Selector switches;
    private final Selector cpus;

    DeviceSelection(Selector gpus, Selector switches, Selector cpus) {
        this.gpus = gpus;
        this.switches = switches;
        this.cpus = cpus;
    }

    /** Whether the entity, one of all that the node has, is selected. A compute instance follows its GPU instance. */
    public boolean includes(Entity entity, List<Entity> all) {
        if (entity instanceof Entity.Gpu gpu) {
            return gpus.flexible() ? instancesOf(gpu, all).findAny().isEmpty() : gpus.hasWhole(gpu.id());
        } else if (entity instanceof Entity.GpuInstance instance) {
            return gpus.hasPart(instance.id());
        } else if (entity instanceof Entity.ComputeInstance compute) {
            return gpus.hasPart(compute.instance().id());
        } else if (entity instanceof Entity.GpuLink link) {
            return gpus.hasWhole(link.gpu().id())
                    || instancesOf(link.gpu(), all).anyMatch(instance -> gpus.hasPart(instance.id()));
        } else if (entity instanceof Entity.NvSwitch nvSwitch) {
            return switches.hasWhole(nvSwitch.id());
        } else if (entity instanceof Entity.SwitchLink link) {
            return switches.hasPartOf(link.switchId(), link.link());
        } else if (entity instanceof Entity.Cpu cpu) {
            return cpus.hasWhole(cpu.id());
        }
        return entity instanceof Entity.CpuCore core && cpus.hasPartOf(core.cpu(), core.id());
    }

    /** One line for each flag with an id or range that matches none of these entities. */
    public List<String> warnings(List<Entity> all) {
        List<String> warnings = new ArrayList<>();
        warn(
                warnings,
                "--devices",
                gpus.idleTerms(
                        ids(all, Entity.Gpu.class, Entity.Gpu::id),
                        ids(all, Entity.GpuInstance.class, Entity.GpuInstance::id)));
        warn(
                warnings,
                "--switch-devices",
                switches.idleTerms(
                        ids(all, Entity.NvSwitch.class, Entity.NvSwitch::id),
                        ids(all, Entity.SwitchLink.class, Entity.SwitchLink::link)));
        warn(
                warnings,
                "--cpu-devices",
                cpus.idleTerms(
                        ids(all, Entity.Cpu.class, Entity.Cpu::id),
                        ids(all, Entity.CpuCore.class, Entity.CpuCore::id)));
        return warnings;
    }

    private static void warn(List<String> warnings, String flag, List<String> terms) {
        if (!terms.isEmpty()) {
            warnings.add(flag + ": nothing that is sampled matches " + String.join(", ", terms));
        }
    }

    private static <T extends Entity> List<Integer> ids(List<Entity> all, Class<T> kind, Function<T, Integer> id) {
        return all.stream().filter(kind::isInstance).map(kind::cast).map(id).toList();
    }

    private static Stream<Entity.GpuInstance> instancesOf(Entity.Gpu gpu, List<Entity> all) {
        return all.stream()
                .filter(Entity.GpuInstance.class::isInstance)
                .map(Entity.GpuInstance.class::cast)
                .filter(instance -> instance.gpu().id() == gpu.id());
    }
}
