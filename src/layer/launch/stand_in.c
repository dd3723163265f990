#include "layer/launch/stand_in.h"

#include "finding/kinds.h"
#include "layer/launch/binding.h"
#include "layer/launch/footprint.h"
#include "layer/launching.h"
#include "layer/plan/plan.h"
#include "layer/shadows/bitmaps.h"
#include "layer/twins/variants.h"

#include <stdlib.h>
#include <utlist.h>

#define NO_MEMORY "there is no memory for its checked copy"

static struct stand_in *stand_in_on(struct kernel *kernel, cl_device_id device)
{
    struct stand_in *stand_in;
    LL_SEARCH_SCALAR(kernel->stand_ins, stand_in, device, device);
    if (!stand_in && (stand_in = calloc(1, sizeof *stand_in))) {
        stand_in->device = device;
        driver.clGetKernelWorkGroupInfo(kernel->object.handle, device,
                                        CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                        sizeof stand_in->required, stand_in->required, NULL);
        LL_PREPEND(kernel->stand_ins, stand_in);
    }
    return stand_in;
}

const char *survey_launch(struct launch *launch, cl_device_id device, struct stand_in **found)
{
    const char *name = text_string(&launch->kernel->name);
    struct stand_in *stand_in = *found = stand_in_on(launch->kernel, device);
    if (!stand_in)
        return NO_MEMORY;
    if (!stand_in->twin)
        stand_in->twin =
            twin_for((struct program *)launch->kernel->object.parent, stand_in->device, name);
    if (launch->twin)
        launch_unbind(launch);
    object_drop(launch->twin);
    launch->twin = object_hold(stand_in->twin);
    if (!launch->twin)
        return NO_MEMORY;
    if (launch->twin->refusal.length)
        return launch->twin->refusal.bytes;
    if (launch->twin->is_shunned)
        return "it shares variables with a kernel that ran unchecked";
    const char *refusal = survey_arguments(launch, stand_in);
    return refusal || foresee(launch, stand_in) ? refusal : NO_MEMORY;
}

/* From the benchmark, rounded up. */
static double slowdown_of(const struct launch *launch, const struct variant *variant)
{
    if (launch->shadows.areas.length)
        return 50;
    if (launch->shadows.trails || launch->shadows.unsets & ~CLSAN_PRIVATE_REGIONS ||
        session->settings.checks & GROUP_NAN)
        return 15;
    return strchr(text_string(&variant->proved), '0') ? 3 : 1;
}

/* Gives NULL, or why the stand-in has no variant for this launch. */
static const char *choose_variant(struct launch *launch, struct stand_in *stand_in)
{
    enum { LARGE_LAUNCH = 1 << 16 };
    const char *name = text_string(&launch->kernel->name);
    plan_trails(launch, stand_in);
    plan_bitmaps(launch);
    const struct variant *variant = variant_for(
        launch->twin,
        (struct needs){span_of(&stand_in->proved), launch->shadows.trails, launch->shadows.unsets,
                       stand_in->largest_group, items_in(&launch->range) >= LARGE_LAUNCH,
                       has_required_size(&launch->range, stand_in->required)});
    if (!variant)
        return NO_MEMORY;
    if (variant != stand_in->variant) {
        if (stand_in->handle)
            driver.clReleaseKernel(stand_in->handle);
        stand_in->variant = variant;
        stand_in->handle =
            variant->handle ? driver.clCreateKernel(variant->handle, name, NULL) : NULL;
    }
    launch->slowdown = slowdown_of(launch, variant);
    if (!variant->handle)
        return text_string(&variant->refusal);
    return stand_in->handle ? NULL : "the driver did not make a kernel of its checked copy";
}

const char *ready_stand_in(struct launch *launch, cl_command_queue queue, struct stand_in **ready)
{
    const char *refusal;
    while (!(refusal = survey_launch(launch, launch->device, ready)) &&
           (refusal = choose_variant(launch, *ready)) && (*ready)->variant &&
           !(*ready)->variant->handle &&
           twin_amend((struct program *)launch->kernel->object.parent, (*ready)->twin))
        stand_in_clear(*ready);
    return refusal ? refusal : bind_arguments(launch, (*ready)->variant, (*ready)->handle, queue);
}

bool make_room_for_group(struct stand_in *stand_in, const struct range *range)
{
    const size_t *local = range->local;
    const size_t items = local[0] * (local[1] ? local[1] : 1) * (local[2] ? local[2] : 1);
    if (items <= stand_in->largest_group || twin_shares_variables(stand_in->twin) ||
        items > QUERY(size_t, clGetDeviceInfo, stand_in->device, CL_DEVICE_MAX_WORK_GROUP_SIZE) ||
        !QUERY(cl_uint, clGetDeviceInfo, stand_in->device, CL_DEVICE_REGISTERS_PER_BLOCK_NV))
        return false;
    stand_in->largest_group = items;
    return true;
}
