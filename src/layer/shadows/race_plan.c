/* Decides which objects of a launch need a race shadow, and lays those out. It asks nothing of the
 * driver. */
#include "layer/shadows/shadows.h"

enum {
    LARGEST_SHIFT = 4,
    LARGEST_GROUP = 1 << 14,
    ALL_GROUPS_UP_TO = 64,
    /* Launches of one kernel over one range, after which its sample is mostly a single group. That
     * takes its share of a loop's rounds from so many. */
    FULL_SAMPLES = 32,
    SINGLE_GROUP_TURNS = 16
};

/* The bytes of one buffer or allocation that have a race shadow, from `word` on. */
struct area {
    uintptr_t memory;
    size_t start, end, word;
    unsigned shift;
    bool is_packed;
};

static unsigned bits_for(unsigned long long count)
{
    return count > 1 ? 64 - (unsigned)__builtin_clzll(count - 1) : 0;
}

static size_t words_for(size_t bytes, unsigned shift)
{
    return (bytes + (1U << shift) - 1) >> shift;
}

static size_t saturated_product(size_t a, size_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? SIZE_MAX : a;
}

/* At most; the driver may choose a group of one. */
static size_t groups_in(const struct range *range)
{
    size_t groups = 1;
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        groups = saturated_product(groups, range->local[i]
                                               ? range->global[i] / range->local[i] +
                                                     (range->global[i] % range->local[i] != 0)
                                               : range->global[i]);
    return groups;
}

/* 0 if the driver chooses. */
static size_t group_size_in(const struct range *range)
{
    size_t size = 1;
    for (size_t i = 0; i < range->dimensions && i < 3; i++)
        size = saturated_product(size, range->local[i]);
    return size;
}

/* False if a word has no room for them. */
static bool choose_widths(struct clsan_widths *widths, const struct twin_facts *facts, size_t ranks,
                          bool has_time)
{
    enum {
        FIELD_BITS = 64 - CLSAN_FIELDS_SHIFT,
        DIGEST_BITS = 8,
        SHORT_DIGEST_BITS = 4,
        TIME_BITS = 14
    };
    const int site = (int)bits_for(facts->race_site_count), rank = (int)bits_for(ranks),
              rest = FIELD_BITS - site - rank;
    const int wanted = site > DIGEST_BITS ? site : DIGEST_BITS;
    const int extra = rest - (has_time ? TIME_BITS : 0) >= wanted ? wanted : SHORT_DIGEST_BITS;
    *widths = (struct clsan_widths){site, extra, rank,
                                    facts->has_sub_groups && rest > extra ? (rest - extra) / 2 : 0};
    return rest >= extra && rank <= 32;
}

static struct area *area_of(const struct shadows *shadows, uintptr_t memory)
{
    EACH_IN (struct area, area, shadows->areas)
        if (area->memory == memory)
            return area;
    return NULL;
}

static void add_area(struct shadows *shadows, struct area given)
{
    struct area *area = area_of(shadows, given.memory);
    if (given.start >= given.end)
        return;
    if (!area) {
        text_add_bytes(&shadows->areas, &given, sizeof given);
        return;
    }
    area->start = given.start < area->start ? given.start : area->start;
    area->end = given.end > area->end ? given.end : area->end;
}

/* Accesses that are all atomic, or all reads, cannot conflict. */
static bool can_conflict(const struct plan *plan, const struct launch_argument *argument)
{
    unsigned kinds = 0;
    for (cl_uint i = 0; i < plan->kernel->count; i++)
        if (plan->arguments[i].identity == argument->identity)
            kinds |= use_of_argument(plan->twin, i)->kinds;
    return argument->footprint.may_race && kinds == CLSAN_KIND &&
           !argument->facts.annotations.allows_races;
}

/* A pointer of unknown provenance may lead into any SVM allocation. */
static void add_allocations(struct shadows *shadows, const struct twin *twin)
{
    const struct region_use *svm = &twin->manifest.facts.regions[CLSAN_REGION_SVM];
    SCOPED struct text list = {0};
    if (svm->kinds == CLSAN_KIND)
        svm_list(twin->on.context, &list);
    EACH_IN (const struct clsan_range, range, list) {
        HELD struct allocation *allocation = allocation_on_device(range->base);
        if (allocation && allocation->annotations.allows_races)
            continue;
        add_area(shadows, (struct area){range->base, 0, range->size, .shift = svm->shift});
        shadows->race_regions |= region_bit(CLSAN_REGION_SVM);
    }
}

/* A packed shadow cannot name the other work-item, so it is only for where it saves much. */
static bool is_worth_packing(const struct shadows *shadows, const struct plan *plan,
                             const struct area *area)
{
    enum { MANY_WORDS = 1 << 22, LARGEST_PACKED_SHIFT = 1 };
    const size_t granules = words_for(area->end - area->start, area->shift);
    uint64_t accesses = 0;
    unsigned mode = 0;
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        if (plan->arguments[i].identity == area->memory) {
            accesses += use_of_argument(plan->twin, i)->accesses;
            mode |= use_of_argument(plan->twin, i)->mode;
        }
    }
    return accesses == 1 && mode == CLSAN_WRITE && area->shift <= LARGEST_PACKED_SHIFT &&
           !(shadows->race_regions & region_bit(CLSAN_REGION_SVM)) && granules >= MANY_WORDS &&
           granules <= UINT32_MAX;
}

/* Only what a launch can write has a race shadow. */
static void find_areas(struct shadows *shadows, const struct plan *plan)
{
    add_allocations(shadows, plan->twin);
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *argument = &plan->arguments[i];
        const struct extent written = argument->footprint.written;
        if (argument->identity && can_conflict(plan, argument))
            add_area(shadows, (struct area){argument->identity, argument->place + written.start,
                                            argument->place + written.end, .shift = LARGEST_SHIFT});
    }
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct region_use *use = use_of_argument(plan->twin, i);
        struct area *area = use->mode ? area_of(shadows, plan->arguments[i].identity) : NULL;
        if (area) {
            const struct launch_argument *argument = &plan->arguments[i];
            const unsigned shift =
                (unsigned)__builtin_ctzll(argument->is_image ? argument->facts.pixel_size
                                                             : argument->place | 1U << use->shift);
            area->shift = shift < area->shift ? shift : area->shift;
            shadows->race_regions |= region_bit(region_of_argument(i));
        }
    }
    EACH_IN (struct area, area, shadows->areas) {
        area->start = area->start >> area->shift << area->shift;
        area->word = shadows->words;
        area->is_packed = is_worth_packing(shadows, plan, area);
        shadows->words +=
            words_for(area->end - area->start, area->shift + (area->is_packed ? CLSAN_PACKING : 0));
    }
}

static struct clsan_shadow_layout layout_of(const struct area *area, unsigned flags)
{
    return (struct clsan_shadow_layout){
        area->word | words_for(area->end - area->start, area->shift) << 32, area->start,
        (cl_ulong)(area->shift | CLSAN_HAS_RACE_SHADOW | flags |
                   (area->is_packed ? CLSAN_PACKED : 0))
            << CLSAN_FORM_SHIFT};
}

/* For an object that has its race shadow to itself, from word `*next` on. */
static struct clsan_shadow_layout own_layout(struct shadows *shadows, const struct plan *plan,
                                             struct shadowed_variable object, size_t *next)
{
    const struct region_use *use = &plan->twin->manifest.facts.regions[object.region];
    const bool may_be_unset =
        object.is_local && session->settings.checks & GROUP_UNINIT && use->mode & CLSAN_READ;
    const bool may_race = session->settings.checks & GROUP_RACE && use->kinds == CLSAN_KIND &&
                          !(object.is_local && group_size_in(&plan->range) == 1);
    if (use->is_opaque || (object.is_local && shadows->turn.omitted & CHECK_LOCAL_SHADOWS) ||
        (!may_be_unset && !may_race))
        return (struct clsan_shadow_layout){0};
    const struct area area = {0, 0, object.size, *next, .shift = use->shift};
    const bool counts = object.is_local && shadows->turn.is_left_out;
    *next += words_for(object.size, area.shift) + counts;
    shadows->race_regions |= region_bit(object.region);
    shadows->init_regions |= may_be_unset ? region_bit(object.region) : 0;
    return layout_of(&area,
                     (object.is_local ? CLSAN_IN_LOCAL : 0) | (counts ? CLSAN_UNTIL_SET : 0));
}

static void choose_sample(struct shadows *shadows, const struct plan *plan,
                          struct clsan_plan *header)
{
    enum { FEWEST_BITS = 3, MOST_BITS = 8, THINNING_BITS = 7 };
    const unsigned all = bits_for(groups_in(&plan->range));
    unsigned bits = all > THINNING_BITS + FEWEST_BITS ? all - THINNING_BITS : FEWEST_BITS;
    bits = groups_in(&plan->range) <= ALL_GROUPS_UP_TO ? all : bits < MOST_BITS ? bits : MOST_BITS;
    if (session->settings.is_exhaustive)
        bits = all < 31 ? all : 31;
    else if (plan->launches >= FULL_SAMPLES && !shadows->turn.is_chosen)
        bits = 0;
    header->slot_bits = (unsigned char)bits;
    header->has_corners = bits && bits < all;
    header->seed = plan->launches;
    shadows->is_sampled = bits < all;
    /* More than half of the slots are always in use. */
    header->turns = !shadows->is_sampled ? 1 : bits ? 1U << (bits - 1) : SINGLE_GROUP_TURNS;
    shadows->words +=
        (((size_t)1 << bits) + (header->has_corners ? CLSAN_CORNERS : 0)) * header->slot_words;
}

/* The race shadows of global memory come first, and then a slot for each group in the sample. */
static void lay_out(struct shadows *shadows, const struct plan *plan, struct clsan_plan *header,
                    bool has_global)
{
    const struct shadowed_variable *variables = plan->twin->manifest.shadowed.rows;
    const size_t variable_count = plan->twin->manifest.shadowed.count;
    struct clsan_shadow_layout *layouts = (struct clsan_shadow_layout *)(header + 1);
    if (has_global)
        find_areas(shadows, plan);
    for (size_t i = 0; has_global && i < variable_count; i++)
        if (!variables[i].is_local)
            layouts[i] = own_layout(shadows, plan, variables[i], &shadows->words);
    header->has_global_race_shadows = shadows->words != 0;
    size_t next = shadows->words;
    for (size_t i = 0; i < variable_count; i++)
        if (variables[i].is_local)
            layouts[i] = own_layout(shadows, plan, variables[i], &next);
    layouts += variable_count;
    for (cl_uint i = 0; i < plan->kernel->count; i++) {
        const struct launch_argument *argument = &plan->arguments[i];
        const struct area *area = area_of(shadows, argument->identity);
        const struct shadowed_variable local = {
            .size = argument->word, .region = region_of_argument(i), .is_local = true};
        if (argument->is_local)
            *layouts = own_layout(shadows, plan, local, &next);
        else if (area)
            *layouts = layout_of(area, 0);
        if (argument->has_word)
            layouts++->form |= argument->place;
    }
    header->slot_words = (unsigned)(next - shadows->words);
    if (header->slot_words)
        choose_sample(shadows, plan, header);
}

static size_t layout_count(const struct plan *plan)
{
    size_t words = 0;
    for (cl_uint i = 0; i < plan->kernel->count; i++)
        words += plan->arguments[i].has_word;
    return plan->twin->manifest.shadowed.count + (words ? words : 1);
}

void drop_race_shadows(struct shadows *shadows, const char *reason)
{
    struct clsan_plan *header = (struct clsan_plan *)shadows->layout.bytes;
    *header = (struct clsan_plan){.slot_bits = CLSAN_NO_SAMPLE};
    /* An init shadow needs an object's place too. */
    for (struct clsan_shadow_layout *at = (void *)(header + 1);
         (char *)at < (char *)header + shadows->layout.length; at++)
        *at = (struct clsan_shadow_layout){.form =
                                               at->form & (((cl_ulong)1 << CLSAN_FORM_SHIFT) - 1)};
    text_free(&shadows->areas);
    shadows->words = shadows->is_sampled = 0;
    shadows->shortfall = reason;
}

void plan_race_shadows(struct shadows *shadows, const struct plan *plan)
{
    const struct twin_facts *facts = &plan->twin->manifest.facts;
    const size_t size = group_size_in(&plan->range),
                 items = saturated_product(groups_in(&plan->range), size ? size : 1);
    struct clsan_plan *header = text_grow(
        &shadows->layout, sizeof *header + layout_count(plan) * sizeof(struct clsan_shadow_layout));
    if (!header)
        return;
    header->slot_bits = CLSAN_NO_SAMPLE;
    if (!(session->settings.checks & (GROUP_RACE | GROUP_UNINIT)))
        return;
    choose_widths(&header->in_local, facts, size ? size : LARGEST_GROUP, true);
    const bool fits = choose_widths(&header->in_global, facts, items, facts->has_global_phases);
    lay_out(shadows, plan, header,
            session->settings.checks & GROUP_RACE && items > 1 &&
                !(shadows->turn.omitted & CHECK_GLOBAL_RACES));
    if (shadows->race_regions && !plan->twin->has_wide_atomics)
        drop_race_shadows(shadows, "the device has no 64-bit atomics");
    else if (header->has_global_race_shadows && !fits)
        drop_race_shadows(shadows, "it has too many work-items to tell apart");
    else if (shadows->areas.failed)
        drop_race_shadows(shadows, "there is no memory for its shadows");
    if (shadows->shortfall)
        shadows->race_regions = shadows->init_regions = 0;
}

void add_svm_shadows(const struct shadows *shadows, struct text *ranges)
{
    if (!(shadows->race_regions & region_bit(CLSAN_REGION_SVM)))
        return;
    EACH_IN (struct clsan_range, range, *ranges) {
        const struct area *area = area_of(shadows, range->base);
        const struct clsan_shadow_layout layout =
            area ? layout_of(area, 0) : (struct clsan_shadow_layout){0};
        range->race_shadow = layout.race_shadow;
        range->form = layout.form;
    }
}

size_t race_shadow_start(const struct shadows *shadows, const struct launch_argument *argument)
{
    const struct area *area = area_of(shadows, argument->identity);
    return area ? area->start : 0;
}
