#include "layer/launch/selection.h"

#include "os/strings.h"

struct selection selection_of(const struct settings *settings, _Atomic uint64_t *matched)
{
    return (struct selection){
        settings, *settings->kernels ? os_pattern_new(settings->kernels, NULL, 0) : NULL, matched};
}

bool selection_takes(const struct selection *selection, const char *kernel)
{
    const struct settings *settings = selection->settings;
    if (selection->kernels && !os_pattern_find(selection->kernels, kernel, NULL, 0))
        return false;
    if (!settings->range_count)
        return true;
    const uint64_t number = ++*selection->matched;
    for (unsigned i = 0; i < settings->range_count; i++)
        if (number >= settings->ranges[i].first && number <= settings->ranges[i].last)
            return true;
    return false;
}
