/* loading LOADER: runs a kernel with one fault through a loader that it opens itself.
 * With -DLINKED_LOADER, LOADER is a driver, and this program is its own loader. With -DEARLY it is
 * a DLL that uses OpenCL as it is loaded. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <stdio.h>
#include <windows.h>

#ifdef EARLY
__declspec(dllexport) cl_uint platform_count;

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved)
{
    (void)module, (void)reserved;
    return reason != DLL_PROCESS_ATTACH || clGetPlatformIDs(0, NULL, &platform_count) == CL_SUCCESS;
}
#else

static HMODULE library;

#ifdef LINKED_LOADER
#define CALL(object, function, ...) (*(cl_icd_dispatch **)(object))->function(__VA_ARGS__)

static cl_int list_platforms(cl_platform_id *first)
{
    HKEY vendors;
    if (RegOpenKeyA(HKEY_LOCAL_MACHINE, "SOFTWARE\\Khronos\\OpenCL\\Vendors", &vendors) == 0)
        RegCloseKey(vendors);
    void *(*look_up)(const char *) =
        (void *)GetProcAddress(library, "clGetExtensionFunctionAddress");
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = look_up("clIcdGetPlatformIDsKHR");
    return list(1, first, NULL);
}
#else
#define CALL(object, function, ...) \
    ((__typeof__(function) *)(void (*)(void))GetProcAddress(library, #function))(__VA_ARGS__)

static cl_int list_platforms(cl_platform_id *first)
{
    return CALL(NULL, clGetPlatformIDs, 1, first, NULL);
}
#endif

int main(int count, char **arguments)
{
    const char *source = "kernel void k(global int *out) { out[get_global_id(0) + 1] = 7; }";
    const size_t items = 4;
    cl_int values[] = {0, 1, 2, 3};
    cl_platform_id platform;
    cl_device_id device;
    library = count == 2 ? LoadLibraryA(arguments[1]) : NULL;
    if (!library || list_platforms(&platform) != CL_SUCCESS)
        return 1;
    CALL(platform, clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(device, clCreateContext, NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(context, clCreateCommandQueue, context, device, 0, NULL);
    cl_program program = CALL(context, clCreateProgramWithSource, context, 1, &source, NULL, NULL);
    CALL(program, clBuildProgram, program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = CALL(program, clCreateKernel, program, "k", NULL);
    cl_mem out =
        CALL(context, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    CALL(kernel, clSetKernelArg, kernel, 0, sizeof out, &out);
    CALL(queue, clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    CALL(queue, clEnqueueReadBuffer, queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
    return 0;
}
#endif
