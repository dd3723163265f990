/* What the host's calls cost on the first device. Each line that it prints is a figure and its
 * name.
 *
 *   calls            the calling thread's microseconds for each call, in its best batch
 *   calls faults     the same, for calls with a fault
 *   calls waiting    the resident bytes that each launch holds until it has run
 *   calls LAUNCHES   the resident KiB after a hundredth of that many launches, and after all */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 200, BATCHES = 150, ITEMS = 64, BYTES = ITEMS * sizeof(cl_float) };

#define REQUIRE(condition) \
    ((condition) ? (void)0 \
                 : (fputs("calls: not true: " #condition "\n", stderr), exit(EXIT_FAILURE)))

static cl_context context;
static cl_command_queue queues[2];
static cl_kernel kernel;
static cl_mem buffers[2];
static cl_float values[ITEMS];

static void set_value(int turn)
{
    const cl_float gain = (cl_float)turn;
    REQUIRE(!clSetKernelArg(kernel, 2, sizeof gain, &gain));
}

static void set_buffer(int turn)
{
    REQUIRE(!clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffers[turn % 2]));
}

static void enqueue(cl_command_queue queue, cl_event after, cl_event *done)
{
    static const size_t items = ITEMS, group = ITEMS / 2;
    REQUIRE(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, after != NULL,
                                    after ? &after : NULL, done));
}

static void launch(int turn)
{
    (void)turn;
    enqueue(queues[0], NULL, NULL);
}

/* Each has new arguments, and waits for the last, which was in the other queue. */
static void launch_in_chain(int turn)
{
    static cl_event last;
    cl_event done;
    set_buffer(turn);
    set_value(turn);
    enqueue(queues[turn % 2], last, &done);
    REQUIRE(!last || !clReleaseEvent(last));
    last = done;
}

static void write_buffer(int turn)
{
    REQUIRE(!clEnqueueWriteBuffer(queues[0], buffers[turn % 2], CL_FALSE, 0, BYTES, values, 0, NULL,
                                  NULL));
}

static void launch_and_wait(int turn)
{
    launch(turn);
    REQUIRE(!clFinish(queues[0]));
}

static void write_too_much(int turn)
{
    (void)turn;
    REQUIRE(clEnqueueWriteBuffer(queues[0], buffers[0], CL_FALSE, 1, BYTES, values, 0, NULL, NULL));
}

static void allocate(int turn)
{
    void *volatile block = malloc(16 + (size_t)turn);
    free(block);
}

static void finish(void)
{
    REQUIRE(!clFlush(queues[1]) && !clFinish(queues[0]) && !clFinish(queues[1]));
}

static double thread_microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static void time_call(const char *name, void (*call)(int))
{
    double best = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = thread_microseconds();
        for (int turn = 0; turn < BATCH; turn++)
            call(turn);
        const double time = (thread_microseconds() - start) / BATCH;
        best = batch && best < time ? best : time;
        finish();
    }
    printf("%f µs for %s\n", best, name);
}

static long resident_kib(void)
{
    char line[256], *second;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    strtol(line, &second, 10);
    return strtol(second, NULL, 10) * (getpagesize() / 1024);
}

static void launch_many(long launches)
{
    for (long done = 1; done <= launches; done++) {
        launch_in_chain((int)(done % BATCH));
        if (done % BATCH == 0)
            finish();
        if (done == launches / 100 || done == launches)
            printf("%ld resident KiB after %ld launches\n", resident_kib(), done);
    }
}

/* The sub-buffer lacks the last element, which its parent has, so a native run does no harm. */
static void time_faults(void)
{
    const cl_buffer_region region = {0, BYTES - sizeof(cl_float)};
    cl_mem part = clCreateSubBuffer(buffers[0], 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    time_call("a launch and a wait", launch_and_wait);
    REQUIRE(!clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&part));
    time_call("the same, with a known fault", launch_and_wait);
    time_call("a call that fails again", write_too_much);
}

static void measure_waiting(void)
{
    enum { LAUNCHES = 20000 };
    cl_event gate = clCreateUserEvent(context, NULL);
    launch_and_wait(0);
    const long before = resident_kib();
    enqueue(queues[0], gate, NULL);
    for (int turn = 1; turn < LAUNCHES; turn++)
        launch(turn);
    printf("%ld bytes for a waiting launch\n", (resident_kib() - before) * 1024 / LAUNCHES);
    REQUIRE(!clSetUserEventStatus(gate, CL_COMPLETE) && !clReleaseEvent(gate));
    finish();
}

int main(int count, char **arguments)
{
    const char *source = "kernel void k(global float *out, global const float *in, float gain)"
                         "{ out[get_global_id(0)] = gain * in[get_global_id(0)]; }";
    cl_platform_id platform;
    cl_device_id device;
    REQUIRE(!clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(!clBuildProgram(program, 0, NULL, "", NULL, NULL));
    kernel = clCreateKernel(program, "k", NULL);
    for (int i = 0; i < 2; i++) {
        queues[i] = clCreateCommandQueue(context, device, 0, NULL);
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, values, NULL);
    }
    cl_mem input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, values, NULL);
    REQUIRE(!clSetKernelArg(kernel, 1, sizeof(cl_mem), (void *)&input));
    set_buffer(0);
    set_value(0);

    if (count > 1 && strcmp(arguments[1], "faults") == 0) {
        time_faults();
    } else if (count > 1 && strcmp(arguments[1], "waiting") == 0) {
        measure_waiting();
    } else if (count > 1) {
        launch_many(strtol(arguments[1], NULL, 10));
    } else {
        time_call("clSetKernelArg, a value", set_value);
        time_call("clSetKernelArg, a buffer", set_buffer);
        time_call("a launch", launch);
        time_call("two arguments, and a launch with events", launch_in_chain);
        time_call("a non-blocking write", write_buffer);
        time_call("malloc and free", allocate);
    }
    return EXIT_SUCCESS;
}
