/* launcher [STATUS]: launches kernel.cl's `k` over a buffer of 0, 1, 2 and 3, prints what that then
 * holds, and exits with the status. */
#include "case.h"

int main(int count, char **arguments)
{
    cl_int values[] = {0, 1, 2, 3};
    const size_t items = 4;
    const struct setup s = case_open();
    cl_kernel kernel = case_kernel(s, "k", "");
    cl_mem buffer = case_buffer(s, CL_MEM_READ_WRITE, sizeof values, values);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(kernel));
    case_close(s);
    return count > 1 ? (int)strtol(arguments[1], NULL, 10) : 0;
}
