#include "layer/twins/twin_kernel.h"

const char *twin_kernel_choose(struct twin_kernel *kernel, struct twin *twin, const char *name,
                               struct needs needs)
{
    needs.largest_group = kernel->largest_group;
    const struct variant *variant = variant_for(twin, needs);
    if (!variant)
        return NO_MEMORY_FOR_TWIN;
    if (variant != kernel->variant) {
        if (kernel->handle)
            driver.clReleaseKernel(kernel->handle);
        kernel->variant = variant;
        kernel->handle =
            variant->handle ? driver.clCreateKernel(variant->handle, name, NULL) : NULL;
    }
    if (!variant->handle)
        return text_string(&variant->refusal);
    return kernel->handle ? NULL : "the driver did not make a kernel of its checked copy";
}

bool twin_kernel_make_room(struct twin_kernel *kernel, const struct twin *twin, cl_device_id device,
                           const size_t local[3])
{
    const size_t items = local[0] * (local[1] ? local[1] : 1) * (local[2] ? local[2] : 1);
    if (items <= kernel->largest_group || twin_shares_variables(twin) ||
        items > QUERY(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE) ||
        !QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_REGISTERS_PER_BLOCK_NV))
        return false;
    kernel->largest_group = items;
    return true;
}

void twin_kernel_clear(struct twin_kernel *kernel)
{
    if (kernel->handle)
        driver.clReleaseKernel(kernel->handle);
    *kernel = (struct twin_kernel){0};
}
