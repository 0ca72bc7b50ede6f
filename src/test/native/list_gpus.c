/* Prints "VERSION ADDRESS UUID" for each GPU that NVML lists, so that a test node's sysfs can agree with its libraries. */
#include <stdio.h>

typedef struct { char legacy[16]; unsigned domain, bus, slot, id, subsystem; char bus_id[32]; } pci_info;
int nvmlInit_v2(void);
int nvmlSystemGetDriverVersion(char *, unsigned);
int nvmlDeviceGetCount_v2(unsigned *);
int nvmlDeviceGetHandleByIndex_v2(unsigned, void **);
int nvmlDeviceGetPciInfo_v3(void *, pci_info *);
int nvmlDeviceGetUUID(void *, char *, unsigned);

int main(void) {
    char version[80], uuid[96];
    unsigned count, domain, bus, slot;
    if (nvmlInit_v2() || nvmlSystemGetDriverVersion(version, sizeof version) || nvmlDeviceGetCount_v2(&count)) return 1;
    for (unsigned index = 0; index < count; index++) {
        void *gpu;
        pci_info pci;
        if (nvmlDeviceGetHandleByIndex_v2(index, &gpu) || nvmlDeviceGetPciInfo_v3(gpu, &pci)) return 1;
        if (nvmlDeviceGetUUID(gpu, uuid, sizeof uuid) || sscanf(pci.bus_id, "%x:%x:%x", &domain, &bus, &slot) != 3) return 1;
        printf("%s %04x:%02x:%02x.0 %s\n", version, domain, bus, slot, uuid);
    }
    return 0;
}
