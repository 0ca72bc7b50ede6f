/*
 * A stand-in for libnvidia-ml, for tests. It has four GPUs with fixed readings, and only some of NVML's functions.
 * -DOLD_DRIVER leaves out those that drivers before 510 lack.
 *
 * Each call reads the file nvml.control beside the library. A line is "KEY GPU VALUE"; GPU -1 means all, or none.
 *   init -1 CODE     nvmlInit fails          count -1 N       the number of GPUs
 *   fail G CODE      every call on G fails   hang G 1         calls on G block while the line stands
 *   slow G MICROS    each call takes longer  power G MW       instant power; the mean over a second stays
 *   util G PERCENT
 *   temp G CELSIUS                           fabric G N       the fabric's state; 4 is "done, and failed",
 *                                                             5 "done, and not supported"
 *   mig G N          N MIG devices, of 3     processes G N    N compute processes; the first also draws
 *   xid G CODE       each line is one event  traffic G KIB    each NVLink's counters
 *   echo G 1         a batched field reads as its own id plus 1000 times its scope, not as on a healthy GPU
 *   nodes -1 1       nvmlInit needs /dev/nvidiactl and each /dev/nvidiaN to open, with the numbers of /dev/null;
 *                    with 2 it first makes those that are missing, as NVML does for root. Only for a private /dev
 *   trace -1 1       appends each call on a GPU to nvml.trace, and nvmlInit and nvmlShutdown as GPU -1
 *   fieldID G VALUE  a batched field reads as this, as in "field230 0 3". Field 230 is unsupported without it
 *   pstate G N       the performance state   sram G 1         the SRAM threshold is exceeded
 *   health G MASK    the fabric's health     summary G N      its summary; without one, version 3 is refused
 *   cluster G N      the last byte of the NVLink domain's UUID
 *   down G BITS      the links that are down; link 1 without it. With "field165 G 2" they are asleep
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { OK, UNINITIALIZED, INVALID, UNSUPPORTED, NOT_FOUND = 6, TOO_SMALL, NO_DRIVER = 9, TIMEOUT, BAD_VERSION = 25 };
enum { MAX_GPUS = 16, LINKS = 4, MIG_STEP = 0x100 };
#define MIB (1ull << 20)

/* A handle is the GPU's index plus one; a MIG device's adds MIG_STEP times its own index plus one. */
typedef uintptr_t device;
typedef unsigned long long u64;
static int gpu_of(device d) { return (int)(d % MIG_STEP) - 1; }
static int mig_of(device d) { return (int)(d / MIG_STEP) - 1; }

static atomic_int sessions;

static FILE *beside(const char *library, const char *name, const char *mode) {
    char path[8192];
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(library, '/') - library), library, name);
    return fopen(path, mode);
}

static FILE *beside_library(const char *name, const char *mode) {
    Dl_info self;
    char target[4096] = "";
    dladdr((void *)beside_library, &self);
    FILE *file = beside(self.dli_fname, name, mode);
    /* In a pod, verify loads the host's library through a link in a folder of its own. */
    if (!file && readlink(self.dli_fname, target, sizeof target - 1) > 0 && target[0] == '/') file = beside(target, name, mode);
    return file;
}

/* Finds the line with this key after skipping some. A *gpu of -1 matches any, and is set. */
static int find(const char *key, int *gpu, int skip, long *value) {
    FILE *file = beside_library("nvml.control", "r");
    char word[32];
    int which, found = 0;
    while (file && !found && fscanf(file, "%31s %d %ld", word, &which, value) == 3)
        found = !strcmp(word, key) && (which == *gpu || which < 0 || *gpu < 0) && skip-- == 0;
    if (found) *gpu = which;
    if (file) fclose(file);
    return found;
}

static long setting(const char *key, int gpu, long usual) {
    long value;
    return find(key, &gpu, 0, &value) ? value : usual;
}

static void note(int gpu, const char *function) {
    FILE *trace = setting("trace", -1, 0) ? beside_library("nvml.trace", "a") : NULL;
    if (trace) {
        fprintf(trace, "%d %s\n", gpu, function);
        fclose(trace);
    }
}

static int enter(device d, const char *function) {
    int gpu = gpu_of(d);
    if (sessions <= 0) return UNINITIALIZED;
    note(gpu, function);
    while (setting("hang", gpu, 0)) usleep(10000);
    long delay = setting("slow", gpu, 0);
    if (delay) usleep(delay);
    return setting("fail", gpu, OK);
}
#define ENTER(d) do { int code = enter(d, __func__); if (code) return code; } while (0)
#define NUMBER(name, value) int name(device d, unsigned *out) { ENTER(d); *out = (value); return OK; }
#define TEXT(name, ...) int name(device d, char *out, unsigned n) { ENTER(d); snprintf(out, n, __VA_ARGS__); return OK; }

const char *nvmlErrorString(int code) {
    return code == 4 ? "no permission" : code == 9 ? "driver not loaded" : code == 18 ? "version mismatch" : "error";
}
static int open_nodes(long mode) {
    for (int gpu = -1; mode && gpu < setting("count", -1, 4); gpu++) {
        char path[32] = "/dev/nvidiactl";
        if (gpu >= 0) snprintf(path, sizeof path, "/dev/nvidia%d", gpu);
        if (mode == 2) mknod(path, S_IFCHR | 0666, makedev(1, 3));
        struct stat node;
        int file = stat(path, &node) || node.st_rdev != makedev(1, 3) ? -1 : open(path, O_RDWR);
        if (file < 0) return NO_DRIVER;
        close(file);
    }
    return OK;
}
int nvmlInit_v2(void) {
    note(-1, __func__);
    int code = setting("init", -1, open_nodes(setting("nodes", -1, 0)));
    sessions += code == OK;
    return code;
}
int nvmlShutdown(void) { note(-1, __func__); sessions--; return OK; }
int nvmlSystemGetDriverVersion(char *out, unsigned n) { snprintf(out, n, "550.0.1"); return OK; }
int nvmlSystemGetNVMLVersion(char *out, unsigned n) { snprintf(out, n, "12.550.0.1"); return OK; }
int nvmlDeviceGetCount_v2(unsigned *out) { *out = setting("count", -1, 4); return OK; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, device *out) {
    if (index >= setting("count", -1, 4)) return INVALID;
    ENTER(index + 1);
    *out = index + 1;
    return OK;
}
int nvmlDeviceGetHandleByUUID(const char *uuid, device *out) {
    unsigned index;
    return sscanf(uuid, "GPU-double-%u", &index) == 1 ? nvmlDeviceGetHandleByIndex_v2(index, out) : NOT_FOUND;
}

/* The first MIG device has a GPU instance to itself, and the other two share one. */
static const struct { unsigned instance, compute; const char *name; } MIG[] = {
    {9, 0, " MIG 1g.10gb"}, {2, 0, " MIG 1c.3g.40gb"}, {2, 1, " MIG 2c.3g.40gb"}};

TEXT(nvmlDeviceGetName, "Double H100%s", mig_of(d) < 0 ? "" : MIG[mig_of(d)].name)
TEXT(nvmlDeviceGetUUID, mig_of(d) < 0 ? "GPU-double-%d" : "MIG-double-%d-%d", gpu_of(d), mig_of(d))
TEXT(nvmlDeviceGetSerial, "serial-%d", gpu_of(d))
NUMBER(nvmlDeviceGetBrand, 14)
NUMBER(nvmlDeviceGetMinorNumber, 10 + gpu_of(d))
NUMBER(nvmlDeviceGetPowerUsage, 95500 + 1000 * gpu_of(d))
NUMBER(nvmlDeviceGetEnforcedPowerLimit, 699900)
NUMBER(nvmlDeviceGetPcieReplayCounter, 0xF0000000u)
NUMBER(nvmlDeviceGetEncoderUtilization, 3)
NUMBER(nvmlDeviceGetDecoderUtilization, 4)
NUMBER(nvmlDeviceGetMaxMigDeviceCount, 7)
NUMBER(nvmlDeviceGetGpuInstanceId, MIG[mig_of(d)].instance)
NUMBER(nvmlDeviceGetComputeInstanceId, MIG[mig_of(d)].compute)
NUMBER(nvmlDeviceGetPerformanceState, setting("pstate", gpu_of(d), 0))
NUMBER(nvmlDeviceGetMigMode, setting("mig", gpu_of(d), 0) > 0)
int nvmlDeviceGetFanSpeed(device d, unsigned *out) { ENTER(d); return UNSUPPORTED; }
int nvmlDeviceGetComputeMode(device d, unsigned *out) { ENTER(d); return 4; }
int nvmlDeviceGetClockInfo(device d, int clock, unsigned *out) { ENTER(d); *out = 1000 + clock; return OK; }
int nvmlDeviceGetTemperature(device d, int s, unsigned *out) { ENTER(d); *out = setting("temp", gpu_of(d), 40); return OK; }
int nvmlDeviceGetUtilizationRates(device d, unsigned *out) { ENTER(d); out[0] = setting("util", gpu_of(d), 87); out[1] = 41; return OK; }
int nvmlDeviceGetCurrentClocksThrottleReasons(device d, u64 *out) { ENTER(d); *out = 4; return OK; }
int nvmlDeviceGetMemoryInfo(device d, u64 *out) { ENTER(d); out[0] = 81920 * MIB; out[1] = 60896 * MIB; out[2] = 21024 * MIB; return OK; }

int nvmlDeviceGetPciInfo_v3(device d, void *out) {
    ENTER(d);
    struct { char legacy[16]; unsigned domain, bus, slot, id, subsystem; char bus_id[32]; } *pci = out;
    pci->id = 0x233010DE;
    pci->subsystem = 0x16C110DE;
    snprintf(pci->bus_id, sizeof pci->bus_id, "00000000:%02X:00.0", 0x1A + gpu_of(d));
    return OK;
}

int nvmlDeviceGetMigDeviceHandleByIndex(device d, unsigned index, device *out) {
    ENTER(d);
    *out = d + MIG_STEP * (index + 1);
    return index < 3 && index < setting("mig", gpu_of(d), 0) ? OK : NOT_FOUND;
}

int nvmlDeviceGetNvLinkState(device d, unsigned link, unsigned *up) {
    ENTER(d);
    *up = link < LINKS && !(setting("down", gpu_of(d), 2) >> link & 1);
    return link < LINKS ? OK : INVALID;
}
int nvmlDeviceGetNvLinkErrorCounter(device d, unsigned link, int kind, u64 *out) { ENTER(d); *out = 10 * link + kind; return OK; }
int nvmlDeviceGetP2PStatus(device d, device peer, int capability, unsigned *out) {
    ENTER(d);
    *out = gpu_of(d) / 2 == gpu_of(peer) / 2 ? 0 : 5;
    return capability == 2 ? OK : INVALID;
}

int nvmlDeviceGetFieldValues(device d, int count, void *out) {
    ENTER(d);
    struct { unsigned id, scope; long long time, latency; int type, code; union { unsigned narrow; u64 wide; }; } *f = out;
    long echo = setting("echo", gpu_of(d), 0);
    for (; count-- > 0; f++) {
        f->code = f->id == 31 ? UNSUPPORTED : OK;
        f->type = 1;
        f->wide = ~0ull;
        f->narrow = echo ? f->id + 1000 * f->scope : f->id == 82 ? 45 : f->id <= 2 || f->id == 165;
        if (f->id == 186) f->narrow = setting("power", gpu_of(d), 120250);
        if (f->id == 83) f->type = 3, f->wide = 1ull << 40;
        if (f->id == 138 || f->id == 139)
            f->type = 3, f->wide = setting("traffic", gpu_of(d), 0) * (f->scope == ~0u ? LINKS : 1);
        char key[32];
        snprintf(key, sizeof key, "field%u", f->id);
        long chosen = setting(key, gpu_of(d), -1);
        if (chosen >= 0) f->type = 3, f->wide = chosen;
        if (chosen < 0 && f->id == 230 && !echo) f->code = UNSUPPORTED;
#ifdef OLD_DRIVER
        if (f->id > 160) f->code = INVALID;
#endif
    }
    return OK;
}

typedef struct { unsigned pid; u64 memory; unsigned instance, compute; } process;
static int list(device d, unsigned total, unsigned *count, process *out) {
    unsigned room = *count;
    *count = total;
    if (total > room) return TOO_SMALL;
    unsigned instance = setting("mig", gpu_of(d), 0) ? MIG[0].instance : ~0u;
    for (unsigned i = 0; i < total; i++) out[i] = (process){100 + i, i == 2 ? ~0ull : (i + 1) * MIB, instance, 0};
    return OK;
}
int nvmlDeviceGetComputeRunningProcesses_v2(device d, unsigned *count, process *out) {
    ENTER(d);
    return list(d, setting("processes", gpu_of(d), 0), count, out);
}
int nvmlDeviceGetGraphicsRunningProcesses_v2(device d, unsigned *count, process *out) {
    ENTER(d);
    return list(d, setting("processes", gpu_of(d), 0) > 0, count, out);
}
int nvmlDeviceGetProcessUtilization(device d, void *out, unsigned *count, u64 since) {
    ENTER(d);
    struct use { unsigned pid; u64 time; unsigned sm, memory, encoder, decoder; } *uses = out;
    if (setting("mig", gpu_of(d), 0)) return UNSUPPORTED;
    if (since >= 2) return NOT_FOUND;
    uses[0] = (struct use){100, 1, 60};
    uses[1] = (struct use){100, 2, 80};
    *count = 2;
    return OK;
}

typedef struct { int delivered; atomic_int watches[MAX_GPUS]; } event_set;
int nvmlEventSetCreate(event_set **out) { *out = calloc(1, sizeof **out); return OK; }
int nvmlEventSetFree(event_set *set) { free(set); return OK; }
int nvmlDeviceRegisterEvents(device d, u64 types, event_set *set) { ENTER(d); set->watches[gpu_of(d)] = types & 8; return OK; }
int nvmlEventSetWait_v2(event_set *set, void *out, unsigned millis) {
    struct { device source; u64 type, data; unsigned instance, compute; } *event = out;
    int gpu = -1;
    long code;
    if (!find("xid", &gpu, set->delivered, &code) || !set->watches[gpu]) return TIMEOUT;
    set->delivered++;
    event->source = gpu + 1, event->type = 8, event->data = code;
    return OK;
}

#ifndef OLD_DRIVER
int nvmlDeviceGetMemoryInfo_v2(device d, void *out) {
    ENTER(d);
    struct { unsigned version; u64 total, reserved, free, used; } *m = out;
    if (m->version != (2u << 24 | sizeof *m)) return BAD_VERSION;
    m->total = (mig_of(d) < 0 ? 81920 : mig_of(d) == 0 ? 10240 : 40960) * MIB;
    m->reserved = 1024 * MIB;
    m->used = (m->total - m->reserved) / 4;
    m->free = m->total - m->reserved - m->used;
    return OK;
}

int nvmlDeviceGetGpuFabricInfoV(device d, void *out) {
    ENTER(d);
    struct { unsigned version; char cluster[16]; int status; unsigned clique; char state; unsigned health; char summary; } *f = out;
    long summary = setting("summary", gpu_of(d), -1);
    if (f->version == (3u << 24 | sizeof *f) && summary >= 0) f->summary = summary;
    else if (f->version != (2u << 24 | 36)) return BAD_VERSION;
    memset(f->cluster, 0, sizeof f->cluster);
    f->cluster[15] = setting("cluster", gpu_of(d), 0);
    f->health = setting("health", gpu_of(d), 0);
    long state = setting("fabric", gpu_of(d), 3);
    f->state = state > 3 ? 3 : state, f->status = state == 5 ? UNSUPPORTED : state > 3 ? TIMEOUT : OK, f->clique = 7;
    return OK;
}

int nvmlDeviceGetSramEccErrorStatus(device d, void *out) {
    ENTER(d);
    struct { unsigned version; u64 counts[11]; unsigned exceeded; } *s = out;
    if (s->version != (1u << 24 | sizeof *s)) return BAD_VERSION;
    s->exceeded = setting("sram", gpu_of(d), 0);
    return OK;
}

int nvmlDeviceGetGridLicensableFeatures_v4(device d, void *out) {
    ENTER(d);
    struct { int supported; unsigned count; struct { int code, state; char rest[276]; } feature[3]; } *l = out;
    l->supported = 1, l->count = 2;
    l->feature[0].code = 2, l->feature[0].state = 1;
    l->feature[1].code = 1, l->feature[1].state = gpu_of(d) == 1;
    return OK;
}

/* The last of the four GPUs has no GPM. A metric's value is its own id, plus the id of the GPU instance. */
typedef struct { int taken, instance; } sample;
static atomic_int samples_taken;
int nvmlGpmQueryDeviceSupport(device d, unsigned *s) { ENTER(d); s[1] = gpu_of(d) != 3; return s[0] == 1 ? OK : BAD_VERSION; }
int nvmlGpmSampleAlloc(sample **out) { *out = calloc(1, sizeof **out); return OK; }
int nvmlGpmSampleFree(sample *s) { free(s); return OK; }
int nvmlGpmSampleGet(device d, sample *s) { ENTER(d); *s = (sample){++samples_taken, 0}; return OK; }
int nvmlGpmMigSampleGet(device d, int instance, sample *s) { ENTER(d); *s = (sample){++samples_taken, instance}; return OK; }
int nvmlGpmMetricsGet(void *out) {
    struct { unsigned version, count; sample *earlier, *later; struct { unsigned id; int code; double value; char *info[3]; } m[]; } *r = out;
    if (r->version != 1 || !r->earlier->taken || r->earlier->taken >= r->later->taken) return INVALID;
    for (unsigned i = 0; i < r->count; i++) r->m[i].code = OK, r->m[i].value = r->m[i].id + r->later->instance;
    return OK;
}
#endif
