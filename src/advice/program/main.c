/* clsan-speeds DEVICE OPTIONS BYTES STRUCT_BYTES X Y Z SLOW_GROUP FAST_GROUP
 *
 * Builds speeds.cl on the device of that name, and prints the shortest times of its two kernels in
 * nanoseconds. It runs after the user's program, and apart from it. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICE = 1,
    OPTIONS,
    BYTES,
    STRUCT_BYTES,
    RANGE,
    GROUPS = RANGE + 3,
    ARGUMENTS = GROUPS + 2
};
enum { MOST_LISTED = 64, ROUNDS = 7, ENOUGH_NS = 500000000 };

extern const char speeds_code[];

static void require(int condition)
{
    if (!condition)
        _Exit(EXIT_FAILURE);
}

static cl_device_id device_named(const char *wanted)
{
    cl_platform_id platforms[MOST_LISTED] = {0};
    clGetPlatformIDs(MOST_LISTED - 1, platforms, NULL);
    for (cl_platform_id *platform = platforms; *platform; platform++) {
        cl_device_id devices[MOST_LISTED] = {0};
        clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, MOST_LISTED - 1, devices, NULL);
        for (cl_device_id *device = devices; *device; device++) {
            char name[1024] = "";
            clGetDeviceInfo(*device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            if (strcmp(name, wanted) == 0)
                return *device;
        }
    }
    return NULL;
}

static cl_ulong time_kernel(cl_command_queue queue, cl_kernel kernel, const size_t *range,
                            size_t group)
{
    cl_event event;
    cl_ulong start = 0, end = 0;
    require(!clEnqueueNDRangeKernel(queue, kernel, 3, NULL, range, (size_t[]){group, 1, 1}, 0, NULL,
                                    &event) &&
            !clWaitForEvents(1, &event));
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    require(end > start);
    return end - start;
}

int main(int count, char **arguments)
{
    size_t numbers[ARGUMENTS];
    require(count == ARGUMENTS);
    for (int i = BYTES; i < ARGUMENTS; i++)
        numbers[i] = strtoull(arguments[i], NULL, 10);
    cl_device_id device = device_named(arguments[DEVICE]);
    void *zeros = calloc(1, numbers[BYTES]);
    require(device && zeros);
    const char *source = speeds_code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, numbers[BYTES], zeros, NULL);
    require(queue && data && !clBuildProgram(program, 1, &device, arguments[OPTIONS], NULL, NULL));
    cl_kernel kernels[] = {clCreateKernel(program, "slow", NULL),
                           clCreateKernel(program, "fast", NULL)};
    require(!numbers[STRUCT_BYTES] || !clSetKernelArg(kernels[0], 1, numbers[STRUCT_BYTES], zeros));

    cl_ulong shortest[] = {CL_ULONG_MAX, CL_ULONG_MAX}, spent = 0;
    for (int turn = 0; turn < 2 * ROUNDS && (turn < 4 || spent < ENOUGH_NS); turn++) {
        const int i = turn % 2;
        require(!clSetKernelArg(kernels[i], 0, sizeof(cl_mem), (void *)&data));
        const cl_ulong time = time_kernel(queue, kernels[i], numbers + RANGE, numbers[GROUPS + i]);
        shortest[i] = time < shortest[i] ? time : shortest[i];
        spent += time;
    }
    printf("%llu %llu\n", (unsigned long long)shortest[0], (unsigned long long)shortest[1]);
    _Exit(fflush(stdout) != 0);
}
