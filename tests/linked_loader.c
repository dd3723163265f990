/* A library with an ICD loader of its own, which knows nothing of layers. */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>

#define CALL(object, function, ...) (*(cl_icd_dispatch **)(object))->function(__VA_ARGS__)

static cl_platform_id first_platform(const char *vendor_file)
{
    char library[4096] = "";
    cl_platform_id platform = NULL;
    FILE *file = fopen(vendor_file, "r");
    if (!file)
        return NULL;
    void *driver = fscanf(file, "%4095s", library) == 1 ? dlopen(library, RTLD_NOW) : NULL;
    fclose(file);
    void *(*look_up)(const char *) = driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) =
        look_up ? look_up("clIcdGetPlatformIDsKHR") : NULL;
    return list && list(1, &platform, NULL) == CL_SUCCESS ? platform : NULL;
}

/* Has `items` work-items fill two numbers, and gives the second. */
int fill(const char *vendor_file, int items)
{
    const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 42; }";
    cl_platform_id platform = first_platform(vendor_file);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    cl_device_id device;
    cl_event done;
    int numbers[2] = {0};
    if (!platform)
        return -1;
    CALL(platform, clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(platform, clCreateContext, properties, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(context, clCreateCommandQueue, context, device, 0, NULL);
    cl_program program = CALL(context, clCreateProgramWithSource, context, 1, &source, NULL, NULL);
    CALL(program, clBuildProgram, program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = CALL(program, clCreateKernel, program, "fill", NULL);
    cl_mem out = CALL(context, clCreateBuffer, context, 0, sizeof numbers, NULL, NULL);
    CALL(kernel, clSetKernelArg, kernel, 0, sizeof out, &out);
    CALL(queue, clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){items}, NULL, 0, NULL,
         NULL);
    CALL(queue, clEnqueueReadBuffer, queue, out, CL_FALSE, 0, sizeof numbers, numbers, 0, NULL,
         &done);
    CALL(done, clWaitForEvents, 1, &done);
    return numbers[1];
}
