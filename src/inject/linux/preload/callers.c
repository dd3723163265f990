#include "inject/linux/preload/callers.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unwind.h>

struct search {
    bool (*test)(const char *path);
    unsigned left;
    const struct link_map *last;
    bool is_found;
};

/* dladdr would take the dynamic linker's lock, which a library's constructor may be holding. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct search *search = data;
    struct dl_find_object found;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers */
    if (_dl_find_object((void *)_Unwind_GetIP(context), &found) != 0 ||
        found.dlfo_link_map == search->last)
        return _URC_NO_REASON;
    search->last = found.dlfo_link_map;
    search->is_found = search->test(search->last->l_name);
    return search->is_found || !--search->left ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool has_caller(bool (*test)(const char *path), unsigned most)
{
    struct search search = {.test = test, .left = most};
    _Unwind_Backtrace(visit, &search);
    return search.is_found;
}

static bool is_opencl(const char *path)
{
    return strstr(path, "/libOpenCL") || strstr(path, "/libclsan-layer");
}

bool is_inside_opencl(void)
{
    return has_caller(is_opencl, UINT_MAX);
}
