/* The calls of the libdcgm double that list entities. Part of dcgm_double.c. */

static int list(unsigned *ids, int *count, int size) {
    for (*count = 0; *count < size; ++*count) ids[*count] = *count;
    return OK;
}

int dcgmGetAllDevices(Id handle, unsigned *ids, int *count) {
    ENTER();
    return list(ids, count, gpu_count());
}

int dcgmGetEntityGroupEntities(Id handle, int group, unsigned *ids, int *count, unsigned flags) {
    ENTER();
    return group == SWITCH && line("switches") ? list(ids, count, number(line("switches"), 0)) : NO_MODULE;
}

int dcgmGetGpuStatus(Id handle, unsigned gpu, int *status) {
    ENTER();
    *status = V4 && line("lost %u", gpu) ? 4 : 1;
    return OK;
}

typedef struct { unsigned version; char before[3120]; char brand[256], name[256], bus[256], serial[256], uuid[256], after[816]; } Attributes;
int dcgmGetDeviceAttributes(Id handle, unsigned gpu, Attributes *attributes) {
    ENTER();
    EXPECT(attributes, 3);
    Value name = measure((Entity){GPU, gpu}, 50), bus = measure((Entity){GPU, gpu}, 57), uuid = measure((Entity){GPU, gpu}, 54);
    strcpy(attributes->name, name.as.s);
    strcpy(attributes->bus, bus.as.s);
    strcpy(attributes->uuid, uuid.as.s);
    return OK;
}

typedef struct { Entity entity, parent; char uuid[128]; unsigned index, instance, compute, profile, slices; } MigEntity;
typedef struct { unsigned version, count; MigEntity entities[448]; } Mig;
int dcgmGetGpuInstanceHierarchy(Id handle, Mig *mig) {
    ENTER();
    EXPECT(mig, 2);
    mig->count = 0;
    for (unsigned gpu = 0; gpu < gpu_count(); gpu++) {
        for (unsigned i = 0; i < number(line("mig %u", gpu), 0); i++) {
            Entity instance = {GPU_I, gpu * 7 + i};
            mig->entities[mig->count++] = (MigEntity){instance, {GPU, gpu}, .instance = 7 + i, .compute = -1};
            mig->entities[mig->count++] = (MigEntity){{GPU_CI, instance.id}, instance, .instance = 7 + i, .compute = 0};
        }
    }
    return OK;
}

typedef struct {
    unsigned version, gpu_count;
    struct { unsigned id, states[V4 ? 36 : 18]; } gpus[32];
    unsigned switch_count;
    struct { unsigned id, states[V4 ? 256 : 64]; } switches[12];
} Links;
int dcgmGetNvLinkLinkStatus(Id handle, Links *links) {
    ENTER();
    EXPECT(links, V4 ? 5 : 3);
    if (!line("links")) return NO_MODULE;
    links->gpu_count = gpu_count();
    links->switch_count = number(line("switches"), 0);
    for (int link = 0; link < 18; link++) {
        unsigned state = link < number(line("links"), 0) ? 3 : 2;
        for (unsigned i = 0; i < links->gpu_count; i++) links->gpus[i].id = i, links->gpus[i].states[link] = state;
        for (unsigned i = 0; i < links->switch_count; i++) links->switches[i].id = i, links->switches[i].states[link] = state;
    }
    return OK;
}

/* Each CPU has two cores, from 64 * its id on. */
typedef struct { unsigned version, count; struct { unsigned id; uint64_t version, cores[16]; char serial[V4 ? 256 : 0]; } cpus[8]; } Cpus;
#if V4
int dcgmGetCpuHierarchy_v2(Id handle, Cpus *cpus) {
#else
int dcgmGetCpuHierarchy(Id handle, Cpus *cpus) {
#endif
    ENTER();
    EXPECT(cpus, V4 ? 2 : 1);
    for (cpus->count = 0; cpus->count < number(line("cpus"), 0); cpus->count++) {
        cpus->cpus[cpus->count].id = cpus->count;
        cpus->cpus[cpus->count].cores[cpus->count] = 3;
        memcpy(cpus->cpus[cpus->count].serial, "serial", V4 ? 7 : 0);
    }
    return cpus->count ? OK : NO_MODULE;
}

#if V4
/* Pairs across the two halves of the node are not connected. */
typedef struct { unsigned version, count; struct { unsigned id, status[32]; } gpus[32]; } Peers;
int dcgmGetNvLinkP2PStatus(Id handle, Peers *peers) {
    ENTER();
    EXPECT(peers, 1);
    peers->count = gpu_count();
    for (unsigned gpu = 0; gpu < peers->count; gpu++) {
        peers->gpus[gpu].id = gpu;
        for (unsigned peer = 0; peer < peers->count; peer++) peers->gpus[gpu].status[peer] = gpu / 4 == peer / 4 ? 0 : 3;
    }
    return OK;
}
#endif

typedef struct { unsigned short major, minor; unsigned count; unsigned short fields[64]; } MetricGroup;
typedef struct { unsigned version, unused, gpu, count; MetricGroup groups[10]; } MetricGroups;
int dcgmProfGetSupportedMetricGroups(Id handle, MetricGroups *offer) {
    ENTER();
    EXPECT(offer, 3);
    if (!line("profiling partial")) return NO_MODULE;
    offer->count = 2;
    offer->groups[0] = (MetricGroup){.count = 1, .fields = {1001}};
    offer->groups[1] = (MetricGroup){.count = 1, .fields = {1005}};
    return OK;
}
