/* Makes mistakes whose reports need debug information. It is also C++, and with PART=1 a DLL for
 * the program of PART=2. */
#include "case.h"

#ifdef __cplusplus
namespace space
{
#endif

void outer(struct setup setup, cl_mem buffer, const char *block);

#if PART != 2
static inline __attribute__((always_inline)) void inner(struct setup setup, cl_mem buffer,
                                                        const char *block)
{
    clEnqueueWriteBuffer(setup.queue, buffer, CL_TRUE, 0, 8, block, 0, NULL, NULL); /* inner */
}

__attribute__((noinline)) void outer(struct setup setup, cl_mem buffer, const char *block)
{
    inner(setup, buffer, block); /* outer */
    puts("sent");
}
#endif

#ifdef __cplusplus
}
using namespace space;
#endif

#if PART != 1
int main(void)
{
    const struct setup setup = case_open();
    cl_mem buffer = case_buffer(setup, CL_MEM_READ_WRITE, 64, NULL);
    char *block = (char *)calloc(1, 7);
    outer(setup, buffer, block); /* main */
    free(block);
    OK(clReleaseMemObject(buffer));
    case_close(setup);
    return 0;
}
#endif
