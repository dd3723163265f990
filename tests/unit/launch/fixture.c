#include "fixture.h"

struct twin twin;

static cl_int know_nothing(cl_device_id device, cl_device_info name, size_t room, void *value,
                           size_t *needed)
{
    (void)device, (void)name, (void)room, (void)value, (void)needed;
    return CL_INVALID_VALUE;
}

static cl_int know_no_platform(cl_platform_id platform, cl_platform_info name, size_t room,
                               void *value, size_t *needed)
{
    (void)platform;
    return know_nothing(NULL, name, room, value, needed);
}

int start_afresh(void **state)
{
    static struct session_state own;
    (void)state;
    memset(&own, 0, sizeof own);
    own.settings.checks = GROUPS_DEFAULT;
    strcpy(own.cache, "no such folder");
    session = &own;
    twin = (struct twin){.object.holds = 1, .has_wide_atomics = true};
    driver = native_driver =
        (cl_icd_dispatch){.clGetDeviceInfo = know_nothing, .clGetPlatformInfo = know_no_platform};
    return 0;
}
