package dev.gpuvitals.bindings.dcgm;

/** Something that DCGM has values for. A link's id is opaque; {@link Topology#links} gives it. */
public record EntityId(Kind kind, int id) {

    /** DCGM's entity groups. */
    public enum Kind {
        GPU(1),
        SWITCH(3),
        GPU_INSTANCE(4),
        COMPUTE_INSTANCE(5),
        LINK(6),
        CPU(7),
        CPU_CORE(8);

        final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    public static EntityId gpu(int id) {
        return new EntityId(Kind.GPU, id);
    }
}
