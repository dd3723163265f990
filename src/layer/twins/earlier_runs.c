#include "layer/twins/earlier_runs.h"

#include "base/store.h"
#include "protocol/session.h"

#define CATEGORY "twin-shadows"

struct shadow_regions {
    uint64_t race, init;
};

/* All that tells variants apart, but for their shadows. */
static struct text key_of(const struct twin *twin, const struct variant *variant)
{
    struct text key =
        text_new("%s %llx %zu %d%d%d", text_string(&variant->proved),
                 (unsigned long long)variant->irregular_regions, variant->largest_group,
                 variant->is_in_bounds, variant->is_compact, variant->takes_any_size);
    add_device_identity(&key, twin->on.device);
    fields_add(&key, span_of(&twin->unit_options));
    fields_add(&key, twin->manifest.texts);
    return key;
}

void match_earlier_runs(const struct twin *twin, struct variant *variant, bool may_widen)
{
    const struct shadow_regions own = {variant->race_regions, variant->init_regions}, *wider = NULL;
    SCOPED struct text key = key_of(twin, variant), built = {0};
    if (key.failed)
        return;
    store_get(session->cache, CATEGORY, span_of(&key), &built);
    EACH_IN (const struct shadow_regions, earlier, built) {
        if (earlier->race == own.race && earlier->init == own.init)
            return;
        if (!wider && !(own.race & ~earlier->race) && !(own.init & ~earlier->init))
            wider = earlier;
    }
    if (wider && may_widen) {
        variant->race_regions = wider->race;
        variant->init_regions = wider->init;
        return;
    }
    text_add_bytes(&built, &own, sizeof own);
    store_put(session->cache, CATEGORY, span_of(&key), span_of(&built));
}
