#include "launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64 };

struct setup {
    const struct launch_plan *plan;
    struct launch_observer observer;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    void **objects; /* a cl_mem, or SVM, for each of the plan's */
};

static void stop(int status)
{
    fflush(NULL);
    _Exit(status);
}

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d\n", what, status);
        stop(EXIT_FAILURE);
    }
}

static void *zeros(size_t size)
{
    void *bytes = calloc(size + 1, 1);
    check(bytes ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    return bytes;
}

static char *read_whole(const char *path)
{
    FILE *file = fopen(path, "rb");
    char *bytes = NULL;
    size_t size = 0;
    /* ftell may end at 2 GiB, so the size is found by reading. */
    for (size_t room = 0; file && size == room;) {
        room += room / 4 + (1 << 16);
        char *larger = realloc(bytes, room);
        check(larger ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "realloc");
        bytes = larger;
        size += fread(bytes + size, 1, room - size, file);
    }
    if (!file || ferror(file)) {
        perror(path);
        stop(EXIT_FAILURE);
    }
    fclose(file);
    bytes[size] = '\0';
    return bytes;
}

static void reach(const struct setup *setup, const char *stage)
{
    fflush(stdout);
    if (setup->observer.reached)
        setup->observer.reached(stage);
}

size_t launch_list_devices(cl_device_id *devices, size_t room)
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint platform_count = 0;
    size_t count = 0;
    clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_DEVICES && count < room; i++) {
        cl_uint more = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(room - count),
                           devices + count, &more) == CL_SUCCESS)
            count += more;
    }
    return count < room ? count : room;
}

static cl_device_id choose_device(const char *wanted, long number)
{
    cl_device_id devices[MOST_DEVICES];
    char name[1024] = "", driver[1024] = "";
    const long count = (long)launch_list_devices(devices, MOST_DEVICES);
    for (long i = 0; number < 0 && i < count; i++)
        if (clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
            strcmp(name, wanted) == 0)
            number = i;
    number = number < 0 ? 0 : number;
    if (number >= count) {
        fprintf(stderr, "there is no OpenCL device %ld\n", number);
        stop(EXIT_FAILURE);
    }
    clGetDeviceInfo(devices[number], CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(devices[number], CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    printf("device: %s, driver %s\n", name, driver);
    return devices[number];
}

static void check_build(const struct setup *setup, cl_program program, cl_int status,
                        const char *what)
{
    size_t size = 0;
    if (status != CL_SUCCESS && program &&
        clGetProgramBuildInfo(program, setup->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) ==
            CL_SUCCESS) {
        char *log = zeros(size);
        clGetProgramBuildInfo(program, setup->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
        fprintf(stderr, "%s\n", log);
        free(log);
    }
    check(status, what);
}

static cl_program build(const struct setup *setup)
{
    const struct launch_plan *plan = setup->plan;
    cl_program *parts = zeros(plan->unit_count * sizeof(cl_program));
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < plan->unit_count; i++) {
        char *source = read_whole(plan->units[i].file);
        const char *options = plan->units[i].options;
        parts[i] =
            clCreateProgramWithSource(setup->context, 1, (const char **)&source, NULL, &status);
        check(status, "clCreateProgramWithSource");
        status =
            plan->link_options
                ? clCompileProgram(parts[i], 1, &setup->device, options, 0, NULL, NULL, NULL, NULL)
                : clBuildProgram(parts[i], 1, &setup->device, options, NULL, NULL);
        check_build(setup, parts[i], status,
                    plan->link_options ? "clCompileProgram" : "clBuildProgram");
        free(source);
    }
    cl_program program = parts[0];
    if (plan->link_options)
        program = clLinkProgram(setup->context, 1, &setup->device, plan->link_options,
                                (cl_uint)plan->unit_count, parts, NULL, NULL, &status);
    check_build(setup, program, status, "clLinkProgram");
    free(parts);
    return program;
}

static cl_mem make_image(const struct setup *setup, const struct launch_memory *memory, void *data)
{
    const cl_mem_object_type type = memory->image_type;
    cl_mem_flags flags = memory->flags | CL_MEM_COPY_HOST_PTR;
    cl_image_desc shape;
    cl_int status;
    memset(&shape, 0, sizeof shape);
    shape.image_type = type;
    shape.image_width = memory->lengths[0];
    shape.image_height = memory->lengths[1];
    shape.image_depth = memory->lengths[2];
    shape.image_array_size = memory->lengths[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        shape.buffer = clCreateBuffer(setup->context, flags, memory->size, data, &status);
        check(status, "clCreateBuffer");
        flags = memory->flags;
        data = NULL;
    }
    cl_mem image = clCreateImage(setup->context, flags, &memory->format, &shape, data, &status);
    check(status, "clCreateImage");
    return image;
}

static void *make_object(const struct setup *setup, const struct launch_memory *memory)
{
    char *data = memory->before ? read_whole(memory->before) : zeros(memory->size);
    cl_int status = CL_INVALID_OPERATION;
    void *object = NULL;
    if (memory->image_type) {
        object = make_image(setup, memory, data);
    } else if (memory->is_svm) {
#ifdef CL_VERSION_2_0
        cl_device_svm_capabilities abilities = 0;
        clGetDeviceInfo(setup->device, CL_DEVICE_SVM_CAPABILITIES, sizeof abilities, &abilities,
                        NULL);
        object = abilities ? clSVMAlloc(setup->context, memory->flags, memory->size, 0) : NULL;
        if (object)
            status = clEnqueueSVMMemcpy(setup->queue, CL_TRUE, object, data, memory->size, 0, NULL,
                                        NULL);
#endif
        check(status, "clSVMAlloc");
    } else {
        object = clCreateBuffer(setup->context, memory->flags | CL_MEM_COPY_HOST_PTR, memory->size,
                                data, &status);
        check(status, "clCreateBuffer");
    }
    free(data);
    return object;
}

static cl_int set_memory(const struct setup *setup, cl_kernel kernel, cl_uint index)
{
    const struct launch_argument *argument = &setup->plan->arguments[index];
    const struct launch_memory *memory = &setup->plan->memory[argument->memory];
    const cl_buffer_region region = {argument->offset, argument->size};
    void *object = setup->objects[argument->memory];
    cl_int status = CL_SUCCESS;
#ifdef CL_VERSION_2_0
    if (memory->is_svm)
        return clSetKernelArgSVMPointer(kernel, index, (char *)object + argument->offset);
#endif
    if (argument->size != memory->size)
        object = clCreateSubBuffer(object, argument->flags, CL_BUFFER_CREATE_TYPE_REGION, &region,
                                   &status);
    check(status, "clCreateSubBuffer");
    return clSetKernelArg(kernel, index, sizeof(cl_mem), (void *)&object);
}

static cl_int set_argument(const struct setup *setup, cl_kernel kernel, cl_uint index)
{
    const struct launch_argument *argument = &setup->plan->arguments[index];
    cl_sampler sampler;
    cl_int status;
    switch (argument->kind) {
    case LAUNCH_MEMORY:
        return set_memory(setup, kernel, index);
    case LAUNCH_SAMPLER:
        sampler = clCreateSampler(setup->context, argument->normalized, argument->addressing,
                                  argument->filter, &status);
        return status ? status
                      : clSetKernelArg(kernel, index, sizeof(cl_sampler), (void *)&sampler);
    case LAUNCH_NULL:
        return clSetKernelArg(kernel, index, sizeof(cl_mem), NULL);
    default:
        return clSetKernelArg(kernel, index, argument->size, argument->bytes);
    }
}

/* Without its data, a launch shows only whether it can start. */
static void CL_CALLBACK on_running(cl_event event, cl_int status, void *data)
{
    const struct setup *setup = data;
    (void)event;
    if (status < CL_COMPLETE)
        return;
    reach(setup, "run");
    if (setup->plan->memory_count && !setup->plan->memory[0].before &&
        !setup->plan->runs_on_zeros) {
        printf("the launch started; the capture has no data to run it on\n");
        stop(EXIT_SUCCESS);
    }
}

static int compiles_in_its_queue(cl_device_id device)
{
    char version[1024] = "";
    clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL);
    return strstr(version, "PoCL") || strstr(version, "pocl");
}

/* The launch waits for a user event, so that the callback is in place when it starts. */
static void launch(struct setup *setup, cl_kernel kernel)
{
    const struct launch_plan *plan = setup->plan;
    cl_event done, gate = clCreateUserEvent(setup->context, NULL);
    reach(setup, "start");
    check(clEnqueueNDRangeKernel(setup->queue, kernel, plan->dimensions, plan->offset, plan->global,
                                 plan->local[0] ? plan->local : NULL, 1, &gate, &done),
          "clEnqueueNDRangeKernel");
    if (clSetEventCallback(done, CL_RUNNING, on_running, setup) != CL_SUCCESS)
        reach(setup, "run");
    if (!compiles_in_its_queue(setup->device))
        reach(setup, "sent");
    check(clSetUserEventStatus(gate, CL_COMPLETE), "clSetUserEventStatus");
    check(clWaitForEvents(1, &done), "the launch");
    check(clFinish(setup->queue), "clFinish");
}

static char *read_object(const struct setup *setup, size_t index)
{
    const struct launch_memory *memory = &setup->plan->memory[index];
    const size_t origin[3] = {0};
    void *object = setup->objects[index];
    char *data = zeros(memory->size);
    cl_int status = CL_SUCCESS;
    if (memory->image_type)
        status = clEnqueueReadImage(setup->queue, object, CL_TRUE, origin, memory->lengths, 0, 0,
                                    data, 0, NULL, NULL);
#ifdef CL_VERSION_2_0
    else if (memory->is_svm)
        status =
            clEnqueueSVMMemcpy(setup->queue, CL_TRUE, data, object, memory->size, 0, NULL, NULL);
#endif
    else
        status = clEnqueueReadBuffer(setup->queue, object, CL_TRUE, 0, memory->size, data, 0, NULL,
                                     NULL);
    check(status, "reading the results");
    return data;
}

static void show_scalar(const char *scalar, const char *bytes, size_t size)
{
    union {
        unsigned long long bits;
        float single;
        double wide;
    } value = {0};
    memcpy(&value, bytes, size);
    const unsigned long long sign = 1ULL << (8 * size - 1);
    if (*scalar == 'f' && size >= sizeof(float))
        printf("%.*g", size == sizeof(float) ? 9 : 17,
               size == sizeof(float) ? value.single : value.wide);
    else if (*scalar == 'i')
        printf("%lld", (long long)((value.bits ^ sign) - sign));
    else
        printf(*scalar == 'u' ? "%llu" : "0x%04llx", value.bits);
}

static void show_result(const struct launch_memory *memory, const char *data)
{
    const size_t size = strtoul(memory->scalar + 1, NULL, 10) / 8;
    unsigned long long sum = 0xcbf29ce484222325; /* FNV-1a */
    size_t first = 0, differing = 0;
    for (size_t i = 0; i < memory->size; i++)
        sum = (sum ^ (unsigned char)data[i]) * 0x100000001b3;
    printf("%s: %zu bytes, checksum %016llx", memory->name, memory->size, sum);
    char *captured = memory->after ? read_whole(memory->after) : NULL;
    for (size_t at = 0; captured && at < memory->size; at += size)
        if (memcmp(data + at, captured + at,
                   at + size <= memory->size ? size : memory->size - at) != 0 &&
            !differing++)
            first = at;
    if (differing) {
        const size_t shown = first + size <= memory->size ? size : 1;
        printf(", differs from the capture in %zu of %zu values; value %zu is ", differing,
               memory->size / size, first / size);
        show_scalar(memory->scalar, data + first, shown);
        printf(", and was ");
        show_scalar(memory->scalar, captured + first, shown);
    }
    printf("%s\n", captured && !differing ? ", the same as in the capture" : "");
    free(captured);
}

void launch_run(const struct launch_plan *plan, long number, struct launch_observer observer)
{
    static struct setup setup; /* a callback may come late */
    cl_int status;
    setup.plan = plan;
    setup.observer = observer;
    setup.device = choose_device(plan->device, number);
    setup.context = clCreateContext(NULL, 1, &setup.device, NULL, NULL, &status);
    check(status, "clCreateContext");
    reach(&setup, "build");
    cl_program program = build(&setup);
    if (!plan->kernel) {
        printf("the program was built; the capture has no launch\n");
        return;
    }
    setup.queue = clCreateCommandQueue(setup.context, setup.device, 0, &status);
    check(status, "clCreateCommandQueue");
    cl_kernel kernel = clCreateKernel(program, plan->kernel, &status);
    check(status, "clCreateKernel");
    setup.objects = zeros(plan->memory_count * sizeof(void *));
    for (size_t i = 0; i < plan->memory_count; i++)
        setup.objects[i] = make_object(&setup, &plan->memory[i]);
    for (cl_uint i = 0; i < plan->argument_count; i++)
        check(set_argument(&setup, kernel, i), "clSetKernelArg");
    launch(&setup, kernel);
    reach(&setup, "read");
    for (size_t i = 0; i < plan->memory_count && plan->memory[0].before; i++) {
        char *data = read_object(&setup, i);
        if (observer.has_result)
            observer.has_result(i, data, plan->memory[i].size);
        else
            show_result(&plan->memory[i], data);
        free(data);
    }
}
