#include "layer/launch/selection.h"

#include "protocol/session.h"

bool selection_takes(struct os_pattern *kernels, const char *kernel)
{
    const struct settings *settings = &session->settings;
    if (kernels && !os_pattern_find(kernels, kernel, NULL, 0))
        return false;
    if (!settings->range_count)
        return true;
    /* The count is of all of the program's processes. */
    const uint64_t number = ++session->matched;
    for (unsigned i = 0; i < settings->range_count; i++)
        if (number >= settings->ranges[i].first && number <= settings->ranges[i].last)
            return true;
    return false;
}
