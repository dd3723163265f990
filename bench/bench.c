/* bench KERNELS.cl NAME SIDE ROUNDS LAUNCHES: times one kernel on the first device. A round makes
 * LAUNCHES launches and waits for them. It prints the milliseconds for a launch in the median
 * round, a checksum of the results, and the device's name. */
#include "workloads.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

_Noreturn void fail(const char *condition)
{
    fprintf(stderr, "bench: not true: %s\n", condition);
    exit(EXIT_FAILURE);
}

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static cl_kernel load_kernel(cl_context context, char **arguments)
{
    static char text[1 << 20];
    const char *source = text;
    FILE *file = fopen(arguments[1], "rb");
    REQUIRE(file && fread(text, 1, sizeof text - 1, file));
    fclose(file);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(!clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, arguments[2], NULL);
    clReleaseProgram(program);
    return kernel;
}

static int by_size(const void *left, const void *right)
{
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* A launch goes before the rounds, for the compilers. */
static double median_launch(cl_command_queue queue, const struct workload *workload, size_t rounds,
                            size_t launches)
{
    double *times = calloc(rounds + 1, sizeof *times);
    cl_uint launch = 0;
    REQUIRE(times && rounds);
    for (size_t round = 0; round <= rounds; round++) {
        const double start = now_ms();
        for (size_t i = 0; i < (round ? launches : 1); i++) {
            if (workload->advance)
                workload->advance(workload, launch++);
            REQUIRE(!clEnqueueNDRangeKernel(queue, workload->kernel, workload->dimensions, NULL,
                                            workload->range, workload->group, 0, NULL, NULL));
        }
        REQUIRE(!clFinish(queue));
        times[round] = (now_ms() - start) / (double)launches;
    }
    qsort(times + 1, rounds, sizeof *times, by_size);
    const double median = times[1 + rounds / 2];
    free(times);
    return median;
}

static uint64_t checksum(cl_command_queue queue, cl_mem buffer)
{
    size_t size;
    REQUIRE(!clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    uint32_t *words = malloc(size);
    REQUIRE(words && !clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, words, 0, NULL, NULL));
    uint64_t sum = 0;
    for (size_t i = 0; i < size / sizeof *words; i++)
        sum = sum * 31 + words[i];
    free(words);
    return sum;
}

int main(int count, char **arguments)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256] = "";
    REQUIRE(count == 6 && !clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = load_kernel(context, arguments);
    const struct workload workload =
        make_workload(context, kernel, arguments[2], strtoul(arguments[3], NULL, 10));

    const double time = median_launch(queue, &workload, strtoul(arguments[4], NULL, 10),
                                      strtoul(arguments[5], NULL, 10));
    printf("%f %llx %s\n", time, (unsigned long long)checksum(queue, workload.buffers[0]), name);

    for (cl_uint i = 0; i < workload.buffer_count; i++)
        clReleaseMemObject(workload.buffers[i]);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
