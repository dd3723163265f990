#include "os/watchpoint.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

/* A watchpoint is its ring of samples: a page that describes it, and a page of records. */
static size_t ring_size(void)
{
    return 2 * (size_t)getpagesize();
}

/* The mapping keeps the event, so the program finds no descriptor more than it had. */
struct os_watchpoint *os_watch(const void *byte)
{
    const int saved = errno;
    struct perf_event_attr event = {.type = PERF_TYPE_BREAKPOINT,
                                    .size = sizeof event,
                                    .sample_period = 1,
                                    .sample_type = PERF_SAMPLE_IP,
                                    .exclude_kernel = true,
                                    .exclude_hv = true,
                                    .bp_type = HW_BREAKPOINT_RW,
                                    .bp_addr = (uintptr_t)byte,
                                    .bp_len = HW_BREAKPOINT_LEN_1};
    const int file = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    void *ring = MAP_FAILED;
    if (file >= 0) {
        ring = mmap(NULL, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
    }
    errno = saved;
    return ring == MAP_FAILED ? NULL : ring;
}

void os_unwatch(struct os_watchpoint *watchpoint)
{
    munmap(watchpoint, ring_size());
}

/* Records are whole words: a header, and for a sample then its address. */
void *os_next_access(struct os_watchpoint *watchpoint)
{
    struct perf_event_mmap_page *ring = (struct perf_event_mmap_page *)watchpoint;
    const size_t size = ring_size() / 2;
    const char *records = (const char *)ring + size;
    const uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    void *address = NULL;
    for (uint64_t tail = ring->data_tail; !address && tail < head;) {
        struct perf_event_header header;
        memcpy(&header, records + tail % size, sizeof header);
        if (header.type == PERF_RECORD_SAMPLE)
            memcpy((void *)&address, records + (tail + sizeof header) % size, sizeof address);
        tail += header.size;
        __atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
    }
    return address;
}

/* A sanitizer or another preloaded library may have functions of these names too. */
static bool copies_bytes(const char *library, const void *function)
{
    void *own = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    const bool copies =
        own && function && (function == dlsym(own, "memmove") || function == dlsym(own, "memcpy"));
    if (own)
        dlclose(own);
    return copies;
}

bool os_may_overread(void *code)
{
    Dl_info found;
    if (!dladdr(code, &found) || !found.dli_fname)
        return false;
    const char *name = basename(found.dli_fname);
    return (strncmp(name, "libc.", strlen("libc.")) == 0 ||
            strncmp(name, "ld-", strlen("ld-")) == 0) &&
           !copies_bytes(found.dli_fname, _Unwind_FindEnclosingFunction(code));
}
