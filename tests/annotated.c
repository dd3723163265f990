/* A program that tells clsan of its memory. Each kernel has the same body, and a name that says
 * what it is launched on. */
#include "case.h"

#include <clsan.h>

#define KERNEL(name) \
    "kernel void " #name "(global int *p, int step) { p[get_global_id(0) * step] += 1; }\n"

static const char *source =
    KERNEL(correct) KERNEL(overrun) KERNEL(stale) KERNEL(returned) KERNEL(racing);
static struct setup setup;
static cl_program program;

/* Over 8 work-items, which race if `step` is 0. */
static void launch(const char *name, cl_mem buffer, void *pointer, cl_int step)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    OK(pointer ? clSetKernelArgSVMPointer(kernel, 0, pointer)
               : clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer));
    OK(clSetKernelArg(kernel, 1, sizeof step, &step));
    OK(clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &(size_t){8}, NULL, 0, NULL, NULL));
    OK(clFinish(setup.queue));
    OK(clReleaseKernel(kernel));
}

static void hand_out(cl_mem buffer, size_t size)
{
    clsan_buffer_handed_out(buffer, size);
    OK(clEnqueueFillBuffer(setup.queue, buffer, &(cl_int){0}, 4, 0, size, 0, NULL, NULL));
}

static void use_buffer(void)
{
    cl_mem buffer = case_buffer(setup, CL_MEM_READ_WRITE, 64, NULL);
    hand_out(buffer, 28);
    clsan_buffer_name(buffer, "100% weights");
    launch("overrun", buffer, NULL, 1);
    clsan_buffer_taken_back(buffer);
    launch("returned", buffer, NULL, 1);
    hand_out(buffer, 64);
    launch("correct", buffer, NULL, 2);
    clsan_buffer_unset(buffer, 32, SIZE_MAX);
    launch("correct", buffer, NULL, 1);
    launch("stale", buffer, NULL, 2);
    hand_out(buffer, 32);
    clsan_buffer_allow_races(buffer);
    launch("correct", buffer, NULL, 0);
    hand_out(buffer, 32);
    launch("racing", buffer, NULL, 0);
    OK(clReleaseMemObject(buffer));
    clsan_buffer_handed_out(buffer, 1);
}

static void hand_out_svm(char *block, size_t size)
{
    clsan_svm_handed_out(block, size);
    OK(clEnqueueSVMMemFill(setup.queue, block, &(cl_int){0}, 4, size, 0, NULL, NULL));
}

static void use_svm(void)
{
    char *arena = clSVMAlloc(setup.context, CL_MEM_READ_WRITE, 512, 0);
    hand_out_svm(arena + 128, 28);
    hand_out_svm(arena + 256, 32);
    clsan_svm_name(arena + 128, "100% weights");
    launch("overrun", NULL, arena + 128, 1);
    launch("correct", NULL, arena + 256, 1);
    clsan_svm_taken_back(arena + 128);
    launch("returned", NULL, arena + 128, 1);
    hand_out_svm(arena, 256);
    launch("correct", NULL, arena + 128, 1);
    clsan_svm_allow_races(arena);
    launch("correct", NULL, arena, 0);
    launch("racing", NULL, arena + 256, 0);
    clsan_svm_handed_out(arena + 256, 32);
    launch("stale", NULL, arena + 256, 1);
    clSVMFree(setup.context, arena);
    clsan_svm_unset(&source, 1);
}

int main(int count, char **arguments)
{
    printf("%d\n", clsan_is_present());
    if (count < 2)
        return 0;
    setup = case_open();
    program = clCreateProgramWithSource(setup.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    (strcmp(arguments[1], "svm") == 0 ? use_svm : use_buffer)();
    OK(clReleaseProgram(program));
    case_close(setup);
    return 0;
}
