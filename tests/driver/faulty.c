/* A driver with faults on demand. It loads a real driver, and changes that one's dispatch table, so
 * it lies below every layer. A test calls `use_faulty_driver(run, FAULT, ...)` of faulty_driver.py,
 * which names it in OCL_ICD_VENDORS and sets:
 *
 *   FAULTY_REAL     the real driver's library
 *   FAULTY_FAULT    watchdog       a launch runs the first half of its work-groups, and succeeds.
 *                                  The kernel sees the smaller range. One group runs as it is
 *                   build-crash, build-hang      in clBuildProgram
 *                   launch-crash, launch-hang    before a launch runs, where PoCL compiles
 *                   finish-crash   in clFinish
 *                   no-clock       a command's times are 0, 1, 2 and 3, as in Mesa 22's Rusticl
 *                   apart          the device has no fine-grained SVM, as most GPUs have none
 *                   gpu            the same, with NVIDIA's vendor id and a GPU compiler's macro
 *                   scalar         the native vector of floats has one element, as in llvmpipe
 *                   uncached       the platform's name is not that of one with a cache of its own
 *                   no-binaries    the same, and it refuses every binary
 *                   miscompile     FAULTY_WORD is compiled as FAULTY_WRONG; neither has a space
 *   FAULTY_WORD     only programs whose source has this text are hit
 *   FAULTY_UNLESS   and only those that are built without this option
 *   FAULTY_DEVICE   and only on the platform's device with this index
 *   FAULTY_LOG      a file that gets a line for each program that is made from source */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define STAND_IN "FAULTY_TEXT"

static cl_icd_dispatch real;
static cl_platform_id platform;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool fault_is(const char *name)
{
    return strcmp(setting("FAULTY_FAULT"), name) == 0;
}

static bool source_has(cl_program program, const char *word)
{
    size_t size = 0;
    real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    const bool has = source && strstr(source, word);
    free(source);
    return has;
}

static bool is_exposed(cl_device_id device, const char *options)
{
    cl_device_id devices[16] = {0};
    const char *unless = setting("FAULTY_UNLESS"), *index = setting("FAULTY_DEVICE");
    real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, NULL);
    return !(*unless && strstr(options, unless)) &&
           (!*index || devices[strtoul(index, NULL, 10) % 16] == device);
}

static void fail_if(const char *crash, const char *hang)
{
    if (fault_is(crash)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    while (fault_is(hang))
        pause();
}

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *status)
{
    const char *word = setting("FAULTY_WORD");
    char *text;
    size_t size;
    FILE *log = fopen(setting("FAULTY_LOG"), "a");
    if (log) {
        fprintf(log, "%s\n", program_invocation_short_name);
        fclose(log);
    }
    FILE *out = fault_is("miscompile") && *word ? open_memstream(&text, &size) : NULL;
    if (!out)
        return real.clCreateProgramWithSource(context, count, strings, lengths, status);
    for (cl_uint i = 0; i < count; i++) {
        const char *at = strings[i], *end = at + (lengths && lengths[i] ? lengths[i] : strlen(at));
        for (const char *hit; (hit = memmem(at, end - at, word, strlen(word)));
             at = hit + strlen(word))
            fprintf(out, "%.*s " STAND_IN " ", (int)(hit - at), at);
        fwrite(at, 1, end - at, out);
    }
    fclose(out);
    cl_program program =
        real.clCreateProgramWithSource(context, 1, (const char **)&text, NULL, status);
    free(text);
    return program;
}

static cl_program load_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const size_t *lengths, const unsigned char **binaries,
                               cl_int *statuses, cl_int *status)
{
    return real.clCreateProgramWithBinary(context, count, devices,
                                          fault_is("no-binaries") ? NULL : lengths, binaries,
                                          statuses, status);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    cl_device_id own[16] = {0};
    char *changed;
    real.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof own, own, NULL);
    const bool exposed = is_exposed(devices ? *devices : *own, options ? options : "");
    if (exposed && source_has(program, setting("FAULTY_WORD")))
        fail_if("build-crash", "build-hang");
    if (!(fault_is("miscompile") || fault_is("gpu")) ||
        asprintf(&changed, "%s -D%s%s", options ? options : "",
                 fault_is("gpu") ? "__AMDGCN__" : STAND_IN "=",
                 setting(exposed ? "FAULTY_WRONG" : "FAULTY_WORD")) < 0)
        return real.clBuildProgram(program, count, devices, options, notify, data);
    const cl_int status = real.clBuildProgram(program, count, devices, changed, notify, data);
    free(changed);
    return status;
}

static bool is_hit(cl_command_queue queue, cl_kernel kernel)
{
    cl_program program = NULL;
    cl_device_id device = NULL;
    char options[4096] = "";
    real.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options,
                               NULL);
    return is_exposed(device, options) && source_has(program, setting("FAULTY_WORD"));
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    size_t cut[3];
    const bool hit = is_hit(queue, kernel);
    if (hit)
        fail_if("launch-crash", "launch-hang");
    if (hit && fault_is("watchdog") && global && dimensions <= 3) {
        global = memcpy(cut, global, dimensions * sizeof *cut);
        for (cl_uint i = dimensions; i-- > 0;) {
            const size_t side = local && local[i] ? local[i] : 1;
            if (cut[i] / side > 1) {
                cut[i] = cut[i] / side / 2 * side;
                break;
            }
        }
    }
    return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count,
                                       waits, event);
}

static cl_int finish(cl_command_queue queue)
{
    fail_if("finish-crash", "finish-hang");
    return real.clFinish(queue);
}

static cl_int tell_time(cl_event event, cl_profiling_info name, size_t room, void *value,
                        size_t *needed)
{
    const cl_int status = real.clGetEventProfilingInfo(event, name, room, value, needed);
    if (status == CL_SUCCESS && value && fault_is("no-clock"))
        *(cl_ulong *)value = name - CL_PROFILING_COMMAND_QUEUED;
    return status;
}

static cl_int tell_of_device(cl_device_id device, cl_device_info name, size_t room, void *value,
                             size_t *needed)
{
    const cl_int status = real.clGetDeviceInfo(device, name, room, value, needed);
    if (status == CL_SUCCESS && value && name == CL_DEVICE_SVM_CAPABILITIES &&
        (fault_is("apart") || fault_is("gpu")))
        *(cl_device_svm_capabilities *)value &= CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (status == CL_SUCCESS && value && name == CL_DEVICE_VENDOR_ID && fault_is("gpu"))
        *(cl_uint *)value = 0x10de;
    if (status == CL_SUCCESS && value && name == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT &&
        fault_is("scalar"))
        *(cl_uint *)value = 1;
    return status;
}

static cl_int tell_of_platform(cl_platform_id asked, cl_platform_info name, size_t room,
                               void *value, size_t *needed)
{
    const cl_int status = real.clGetPlatformInfo(asked, name, room, value, needed);
    if (status == CL_SUCCESS && value && name == CL_PLATFORM_NAME &&
        (fault_is("uncached") || fault_is("no-binaries")))
        *(char *)value = '_';
    return status;
}

/* A handle begins with the address of its driver's table. */
static void load(void)
{
    void *library = dlopen(setting("FAULTY_REAL"), RTLD_LAZY);
    void *(*address)(const char *) =
        library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = address ? address("clIcdGetPlatformIDsKHR") : NULL;
    if (!list || list(1, &platform, NULL) != CL_SUCCESS)
        abort();
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    const size_t lead = (uintptr_t)table % (size_t)getpagesize();
    mprotect((char *)table - lead, lead + sizeof *table, PROT_READ | PROT_WRITE);
    real = *table;
    table->clCreateProgramWithSource = create_program;
    table->clCreateProgramWithBinary = load_program;
    table->clGetPlatformInfo = tell_of_platform;
    table->clBuildProgram = build;
    table->clEnqueueNDRangeKernel = launch;
    table->clFinish = finish;
    table->clGetDeviceInfo = tell_of_device;
    table->clGetEventProfilingInfo = tell_time;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (!platform)
        load();
    if (room && platforms)
        *platforms = platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)tell_of_platform : NULL;
}
