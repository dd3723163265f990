/* The program that `clsan doctor` runs. Its one argument is:
 *
 *   drivers   prints what is wrong with each driver that does not load
 *   list      prints a line for each device
 *   N         runs on that device a kernel whose last work-item reads one element too far, and
 *             prints what went wrong, if anything */
#include "os/drivers.h"

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64, LENGTH = 16 };

static void require(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        printf("%s failed with status %d\n", step, status);
        exit(EXIT_FAILURE);
    }
}

static cl_uint find_devices(cl_device_id *devices)
{
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(MOST, platforms, &platform_count);
    for (cl_uint i = 0, more; i < platform_count && i < MOST && count < MOST; i++)
        if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST - count, devices + count, &more))
            count += more < MOST - count ? more : MOST - count;
    return count;
}

static void print_name(cl_device_id device)
{
    char name[1024] = "", driver[1024] = "";
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof driver, driver, NULL);
    printf("%s (%s)\n", name, driver);
}

static cl_kernel build(cl_context context)
{
    const char *source = "__kernel void shift(__global const int *in, __global int *out)\n"
                         "{ out[get_global_id(0)] = in[get_global_id(0) + 1]; }\n";
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    require(status, "clCreateProgramWithSource");
    require(clBuildProgram(program, 0, NULL, "", NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "shift", &status);
    require(status, "clCreateKernel");
    clReleaseProgram(program);
    return kernel;
}

static int run_on(cl_device_id device)
{
    const size_t length = LENGTH;
    cl_int status, values[LENGTH], results[LENGTH];
    cl_mem buffers[2];
    for (int i = 0; i < LENGTH; i++)
        values[i] = i * i;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    require(status, "clCreateCommandQueue");
    cl_kernel kernel = build(context);
    for (cl_uint i = 0; i < 2; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
        require(status, "clCreateBuffer");
        require(clSetKernelArg(kernel, i, sizeof(cl_mem), (void *)&buffers[i]), "clSetKernelArg");
    }
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &length, NULL, 0, NULL, NULL),
            "clEnqueueNDRangeKernel");
    require(
        clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, sizeof results, results, 0, NULL, NULL),
        "clEnqueueReadBuffer");
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    if (memcmp(results, values + 1, sizeof values - sizeof *values) == 0)
        return EXIT_SUCCESS;
    printf("the kernel's results are wrong\n");
    return EXIT_FAILURE;
}

static void print_unloadable(const char *entry, const char *library, const char *reason)
{
    printf(
        "problem: the driver %s%sof %s does not load: %s\n"
        "fix: install that driver again, with the libraries that it needs, or remove the entry\n",
        library, *library ? " " : "", entry, reason);
    fflush(stdout);
}

int main(int count, char **arguments)
{
    if (count == 2 && strcmp(arguments[1], "drivers") == 0) {
        os_try_drivers(print_unloadable);
        _Exit(EXIT_SUCCESS);
    }
    cl_device_id devices[MOST];
    const cl_uint found = find_devices(devices);
    if (count == 2 && strcmp(arguments[1], "list") != 0) {
        const unsigned long index = strtoul(arguments[1], NULL, 10);
        require(index < found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "finding the device again");
        return run_on(devices[index]);
    }
    for (cl_uint i = 0; i < found; i++)
        print_name(devices[i]);
    return EXIT_SUCCESS;
}
