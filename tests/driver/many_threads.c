/* A correct program whose threads all make calls at once, on objects that they share and on their
 * own. With the argument "race", each also fills the same bytes, with no order between them. */
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 200, BYTES = 128 };

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), abort()))

static cl_device_id device;
static cl_context context;
static cl_command_queue common_queue;
static cl_program program;
static cl_mem striped, chained;
static atomic_int callbacks;
static bool races;

/* The last command that wrote `chained`, from any thread. */
static pthread_mutex_t chain_lock = PTHREAD_MUTEX_INITIALIZER;
static cl_event last;

static void count_callback(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
    callbacks++;
}

static void extend_chain(cl_command_queue queue)
{
    cl_event done;
    pthread_mutex_lock(&chain_lock);
    REQUIRE(!clEnqueueFillBuffer(queue, chained, &(int){1}, sizeof(int), 0, BYTES, last != NULL,
                                 last ? &last : NULL, &done));
    REQUIRE(!clSetEventCallback(done, CL_SUBMITTED, count_callback, NULL));
    REQUIRE(!last || !clReleaseEvent(last));
    last = done;
    pthread_mutex_unlock(&chain_lock);
}

static void use_own_memory(cl_command_queue queue, cl_kernel kernel)
{
    char *host = calloc(1, BYTES);
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    cl_event user = clCreateUserEvent(context, NULL);
    REQUIRE(host && shared && buffer && user);
    REQUIRE(!clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, host, 1, &user, NULL));
    REQUIRE(!clSetUserEventStatus(user, CL_COMPLETE));
    REQUIRE(!clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer));
    REQUIRE(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){8}, NULL, 0, NULL, NULL));
    REQUIRE(!clEnqueueSVMMemcpy(queue, CL_FALSE, shared, host, BYTES, 0, NULL, NULL));
    void *mapped =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    REQUIRE(mapped && !clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    REQUIRE(!clReleaseEvent(user) && !clReleaseMemObject(buffer));
    clSVMFree(context, shared);
    free(host);
}

static void *work(void *number)
{
    const size_t stripe = races ? 0 : *(const size_t *)number * BYTES;
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    for (int round = 0; round < ROUNDS; round++) {
        REQUIRE(!clRetainMemObject(striped));
        REQUIRE(!clEnqueueFillBuffer(queue, striped, &round, sizeof round, stripe, BYTES, 0, NULL,
                                     NULL));
        REQUIRE(!clEnqueueMarkerWithWaitList(common_queue, 0, NULL, NULL));
        if (!races) {
            extend_chain(queue);
            use_own_memory(queue, kernel);
        }
        REQUIRE(!clReleaseMemObject(striped));
    }
    REQUIRE(!clReleaseKernel(kernel) && !clReleaseCommandQueue(queue));
    return NULL;
}

int main(int count, char **arguments)
{
    (void)arguments;
    const char *source = "kernel void k(global int *out) { out[get_global_id(0)] = 1; }";
    cl_platform_id platform;
    pthread_t threads[THREADS];
    size_t numbers[THREADS];
    races = count > 1;
    REQUIRE(!clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    common_queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(!clBuildProgram(program, 0, NULL, "", NULL, NULL));
    striped = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)THREADS * BYTES, NULL, NULL);
    chained = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = i;
        REQUIRE(!pthread_create(&threads[i], NULL, work, &numbers[i]));
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(!last || !clReleaseEvent(last));
    REQUIRE(!clReleaseMemObject(striped) && !clReleaseMemObject(chained));
    REQUIRE(!clReleaseProgram(program) && !clReleaseCommandQueue(common_queue));
    REQUIRE(!clReleaseContext(context));
    printf("%d\n", callbacks);
    return EXIT_SUCCESS;
}
