/* Uses Windows' own ways to get and free memory. It has faults only if it is given an argument. */
#include "case.h"

#include <malloc.h>
#include <windows.h>

static struct setup setup;
static cl_mem buffer;

static void fetch(void *into, size_t size, cl_bool blocks)
{
    clEnqueueReadBuffer(setup.queue, buffer, blocks, 0, size, into, 0, NULL, NULL);
}

/* As a C runtime that is linked into the program does it. */
static __attribute__((noinline)) void release(void *block)
{
    EXPECT(HeapFree(GetProcessHeap(), 0, block));
}

static void make_faults(void)
{
    char *own = HeapAlloc(GetProcessHeap(), 0, 100), *aligned = _aligned_malloc(256, 64);
    fetch(own, 101, CL_TRUE);
    own = HeapReAlloc(GetProcessHeap(), 0, own, 200);
    fetch(own, 201, CL_TRUE);
    release(own);
    fetch(own, 8, CL_TRUE);
    fetch(aligned, 512, CL_TRUE);
    fetch(aligned, 256, CL_FALSE);
    _aligned_free(aligned);
    OK(clFinish(setup.queue));
    aligned = _aligned_malloc(256, 64);
    _aligned_free(aligned); /* freed */
    fetch(aligned, 16, CL_TRUE);
}

/* A block is freed out of sight, and a larger one is made there, also out of sight. */
static void go_round_the_hooks(void)
{
    HMODULE core = GetModuleHandleA("ntdll.dll");
    __typeof__(HeapAlloc) *allocate = (void *)GetProcAddress(core, "RtlAllocateHeap");
    __typeof__(HeapFree) *give_back = (void *)GetProcAddress(core, "RtlFreeHeap");
    int reused = 0;
    for (int i = 0; i < 100; i++) {
        char *small = HeapAlloc(GetProcessHeap(), 0, 2001);
        give_back(GetProcessHeap(), 0, small);
        char *large = allocate(GetProcessHeap(), 0, 2008);
        reused += large == small;
        fetch(large, 2008, CL_TRUE);
        release(large);
    }
    EXPECT(reused);
}

/* A quarantine would use this heap up, and then outlive it. */
static void use_a_private_heap(void)
{
    HANDLE heap = HeapCreate(HEAP_NO_SERIALIZE, 0, 1 << 16);
    for (int i = 0; i < 1000; i++) {
        char *block = HeapAlloc(heap, 0, 2000);
        EXPECT(block && HeapFree(heap, 0, block));
    }
    EXPECT(HeapDestroy(heap));
    for (int i = 0; i < 1000; i++)
        release(HeapAlloc(GetProcessHeap(), 0, 2000));
}

static void keep_the_last_error(void)
{
    SetLastError(ERROR_OUT_OF_PAPER);
    release(HeapAlloc(GetProcessHeap(), 0, 8));
    EXPECT(GetLastError() == ERROR_OUT_OF_PAPER);
    HANDLE file = CreateFileA("report.txt", GENERIC_READ, 0, NULL, OPEN_ALWAYS, 0, NULL);
    EXPECT(CloseHandle(file));
    file = CreateFileA("report.txt", GENERIC_READ, 0, NULL, OPEN_ALWAYS, 0, NULL);
    EXPECT(GetLastError() == ERROR_ALREADY_EXISTS && CloseHandle(file));
}

int main(int count, char **arguments)
{
    static char zeros[4096];
    (void)arguments;
    setup = case_open();
    buffer = case_buffer(setup, CL_MEM_READ_WRITE, sizeof zeros, zeros);
    if (count > 1)
        make_faults();
    go_round_the_hooks();
    use_a_private_heap();
    keep_the_last_error();
    OK(clReleaseMemObject(buffer));
    case_close(setup);
    puts("done");
    return 0;
}
