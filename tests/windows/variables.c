/* Gives OpenCL each sort of variable: whole, and then with a byte more for each argument. */
#include "case.h"

static struct setup setup;
static cl_mem buffer;

short grid[3][5] = {{1}};
static const struct pair {
    char first;
    double second;
} pair = {1, 2};
static struct {
    int count, items[];
} flexible = {3, {1, 2, 3}};

#define SEND(start, size) \
    clEnqueueWriteBuffer(setup.queue, buffer, CL_TRUE, 0, size, start, 0, NULL, NULL)

static void send_all(int parameter, size_t more)
{
    static int counts[7];
    float local[9] = {0};
    SEND(grid[1], 2 * sizeof *grid + more);
    SEND(&pair, sizeof pair + more);
    SEND(counts, sizeof counts + more);
    SEND(&flexible, 4 * sizeof(int));
    SEND(local, sizeof local + more);
    SEND(&parameter, sizeof parameter + more);
}

int main(int count, char **arguments)
{
    (void)arguments;
    setup = case_open();
    buffer = case_buffer(setup, CL_MEM_READ_WRITE, 64, NULL);
    send_all(0, (size_t)count - 1);
    OK(clReleaseMemObject(buffer));
    case_close(setup);
    return 0;
}
