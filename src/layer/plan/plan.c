#include "layer/plan/plan.h"

#include "finding/kinds.h"

enum {
    LARGEST_SHIFT = 4,
    LARGEST_GROUP = 1 << 14,
    ALL_GROUPS_UP_TO = 64,
    /* Launches of one kernel over one range, after which its sample is a single group; and with the
     * same arguments too, after which only one launch in IDLE_SAMPLE has that. */
    FULL_SAMPLES = 32,
    EVERY_SAMPLE = 128,
    IDLE_SAMPLE = 16
};

/* The bytes of one buffer or allocation that have a trail. */
struct area {
    uintptr_t memory;
    size_t start, end, word;
    unsigned shift;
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
static bool choose_widths(struct clsan_widths *widths, const struct targets *targets, size_t ranks,
                          bool has_time)
{
    enum {
        FIELD_BITS = 64 - CLSAN_FIELDS_SHIFT,
        DIGEST_BITS = 8,
        SHORT_DIGEST_BITS = 4,
        TIME_BITS = 14
    };
    const int site = (int)bits_for(targets->watched_count), rank = (int)bits_for(ranks),
              rest = FIELD_BITS - site - rank;
    const int wanted = site > DIGEST_BITS ? site : DIGEST_BITS;
    const int extra = rest - (has_time ? TIME_BITS : 0) >= wanted ? wanted : SHORT_DIGEST_BITS;
    *widths = (struct clsan_widths){
        site, extra, rank, targets->has_sub_groups && rest > extra ? (rest - extra) / 2 : 0};
    return rest >= extra && rank <= 32;
}

static struct area *area_of(const struct launch *launch, uintptr_t memory)
{
    struct area *areas = (struct area *)launch->shadows.areas.bytes;
    for (size_t i = 0; i < launch->shadows.areas.length / sizeof *areas; i++)
        if (areas[i].memory == memory)
            return &areas[i];
    return NULL;
}

static void add_area(struct launch *launch, struct area given)
{
    struct area *area = area_of(launch, given.memory);
    if (given.start >= given.end)
        return;
    if (!area) {
        text_add_bytes(&launch->shadows.areas, &given, sizeof given);
        return;
    }
    area->start = given.start < area->start ? given.start : area->start;
    area->end = given.end > area->end ? given.end : area->end;
}

/* Accesses that are all atomic, or all reads, cannot conflict. */
static bool can_conflict(const struct launch *launch, const struct bound *bound)
{
    unsigned kinds = 0;
    for (cl_uint i = 0; i < launch->kernel->count; i++)
        if (launch->arguments[i].identity == bound->identity)
            kinds |= launch->twin->targets.each[target_of_argument(i)].kinds;
    return bound->footprint.may_race && kinds == CLSAN_KIND;
}

/* A pointer of lost origin may lead into any SVM allocation. */
static void add_allocations(struct launch *launch)
{
    const struct reached *svm = &launch->twin->targets.each[CLSAN_REGION_SVM];
    struct text list = {0};
    if (svm->kinds == CLSAN_KIND)
        svm_list(launch->twin->target.context, &list);
    const struct clsan_range *ranges = (const void *)list.bytes;
    for (size_t i = 0; i < list.length / sizeof *ranges; i++) {
        add_area(launch, (struct area){ranges[i].base, 0, ranges[i].size, 0, svm->shift});
        launch->shadows.trails |= 1UL << CLSAN_REGION_SVM;
    }
    text_free(&list);
}

/* Only what a launch can write has a trail. */
static void find_areas(struct launch *launch)
{
    add_allocations(launch);
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        const struct bound *bound = &launch->arguments[i];
        const struct extent written = bound->footprint.written;
        if (bound->identity && can_conflict(launch, bound))
            add_area(launch, (struct area){bound->identity, bound->place + written.start,
                                           bound->place + written.end, 0, LARGEST_SHIFT});
    }
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        const struct reached *reached = &launch->twin->targets.each[target_of_argument(i)];
        const size_t place = launch->arguments[i].place;
        struct area *area = reached->mode ? area_of(launch, launch->arguments[i].identity) : NULL;
        if (area) {
            const unsigned shift = (unsigned)__builtin_ctzl(place | 1U << reached->shift);
            area->shift = shift < area->shift ? shift : area->shift;
            launch->shadows.trails |= 1UL << target_of_argument(i);
        }
    }
    struct area *areas = (struct area *)launch->shadows.areas.bytes;
    for (size_t i = 0; i < launch->shadows.areas.length / sizeof *areas; i++) {
        areas[i].start = areas[i].start >> areas[i].shift << areas[i].shift;
        areas[i].word = launch->shadows.words;
        launch->shadows.words += words_for(areas[i].end - areas[i].start, areas[i].shift);
    }
}

static struct clsan_shadow_layout spot_in(const struct area *area, unsigned flags)
{
    return (struct clsan_shadow_layout){
        area->word | words_for(area->end - area->start, area->shift) << 32, area->start,
        (cl_ulong)(area->shift | CLSAN_HAS_RACE_SHADOW | flags) << CLSAN_FORM_SHIFT};
}

/* The spot of an object that has its trail to itself, from word `*next` on. */
static struct clsan_shadow_layout own_spot(struct launch *launch, unsigned target, size_t size,
                                           bool is_local, size_t *next)
{
    const struct reached *reached = &launch->twin->targets.each[target];
    const bool may_be_unset =
        is_local && session->settings.checks & GROUP_UNINIT && reached->mode & CLSAN_READ;
    const bool may_race = session->settings.checks & GROUP_RACE && reached->kinds == CLSAN_KIND &&
                          !(is_local && group_size_in(&launch->range) == 1);
    if (reached->is_opaque || (!may_be_unset && !may_race))
        return (struct clsan_shadow_layout){0};
    const struct area area = {0, 0, size, *next, reached->shift};
    *next += words_for(size, area.shift);
    launch->shadows.trails |= 1UL << target;
    launch->shadows.unsets |= (uint64_t)may_be_unset << target;
    return spot_in(&area, is_local ? CLSAN_IN_LOCAL : 0);
}

static void choose_sample(struct launch *launch, const struct stand_in *stand_in,
                          struct clsan_plan *plan)
{
    enum { FEWEST_BITS = 3, MOST_BITS = 8, THINNING_BITS = 7 };
    const unsigned all = bits_for(groups_in(&launch->range));
    unsigned bits = all > THINNING_BITS + FEWEST_BITS ? all - THINNING_BITS : FEWEST_BITS;
    bits = groups_in(&launch->range) <= ALL_GROUPS_UP_TO ? all
           : bits < MOST_BITS                            ? bits
                                                         : MOST_BITS;
    if (session->settings.is_exhaustive)
        bits = all < 31 ? all : 31;
    else if (stand_in->repeats >= EVERY_SAMPLE && stand_in->repeats % IDLE_SAMPLE)
        bits = CLSAN_NO_SAMPLE;
    else if (stand_in->launches >= FULL_SAMPLES)
        bits = 0;
    plan->slot_bits = (unsigned char)bits;
    plan->has_corners = bits && bits < all;
    plan->seed = stand_in->launches - (stand_in->repeats >= EVERY_SAMPLE
                                           ? stand_in->repeats - stand_in->repeats / IDLE_SAMPLE
                                           : 0);
    launch->shadows.is_sampled = bits < all || bits == CLSAN_NO_SAMPLE;
    /* More than half of the slots are always in use. */
    plan->turns = !launch->shadows.is_sampled || bits == CLSAN_NO_SAMPLE ? 1
                  : bits                                                 ? 1U << (bits - 1)
                                                                         : IDLE_SAMPLE;
    if (bits != CLSAN_NO_SAMPLE)
        launch->shadows.words +=
            (((size_t)1 << bits) + (plan->has_corners ? CLSAN_CORNERS : 0)) * plan->slot_words;
}

/* The trails of global memory come first, and then a slot for each group in the sample. */
static void lay_out(struct launch *launch, const struct stand_in *stand_in, struct clsan_plan *plan,
                    struct clsan_shadow_layout *spots, bool has_global)
{
    const struct targets *targets = &launch->twin->targets;
    const struct shared_variable *variables = (const void *)targets->variables.bytes;
    if (has_global)
        find_areas(launch);
    for (size_t i = 0; has_global && i < targets->variable_count; i++)
        if (!variables[i].is_local)
            spots[i] = own_spot(launch, variables[i].target, variables[i].size, false,
                                &launch->shadows.words);
    plan->has_global_race_shadows = launch->shadows.words != 0;
    size_t next = launch->shadows.words, spot = targets->variable_count;
    for (size_t i = 0; i < targets->variable_count; i++)
        if (variables[i].is_local)
            spots[i] = own_spot(launch, variables[i].target, variables[i].size, true, &next);
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        struct bound *bound = &launch->arguments[i];
        const struct area *area = area_of(launch, bound->identity);
        if (bound->is_local)
            spots[spot] = own_spot(launch, target_of_argument(i), bound->word, true, &next);
        else if (area)
            spots[spot] = spot_in(area, 0);
        bound->trail_start = area ? area->start : 0;
        spot += bound->has_word;
    }
    plan->slot_words = (unsigned)(next - launch->shadows.words);
    if (plan->slot_words)
        choose_sample(launch, stand_in, plan);
}

static size_t spot_count(const struct launch *launch)
{
    size_t words = 0;
    for (cl_uint i = 0; i < launch->kernel->count; i++)
        words += launch->arguments[i].has_word;
    return launch->twin->targets.variable_count + (words ? words : 1);
}

static void drop_trails(struct launch *launch, const char *reason)
{
    struct clsan_plan *plan = (struct clsan_plan *)launch->shadows.plan.bytes;
    memset(plan, 0, launch->shadows.plan.length);
    plan->slot_bits = CLSAN_NO_SAMPLE;
    text_free(&launch->shadows.areas);
    launch->shadows.words = launch->shadows.is_sampled = 0;
    launch->shadows.shortfall = reason;
}

void plan_trails(struct launch *launch, const struct stand_in *stand_in)
{
    const struct targets *targets = &launch->twin->targets;
    const size_t size = group_size_in(&launch->range),
                 items = saturated_product(groups_in(&launch->range), size ? size : 1);
    struct clsan_plan *plan =
        text_grow(&launch->shadows.plan,
                  sizeof *plan + spot_count(launch) * sizeof(struct clsan_shadow_layout));
    if (!plan)
        return;
    plan->slot_bits = CLSAN_NO_SAMPLE;
    if (!(session->settings.checks & (GROUP_RACE | GROUP_UNINIT)))
        return;
    choose_widths(&plan->in_local, targets, size ? size : LARGEST_GROUP, true);
    const bool fits = choose_widths(&plan->in_global, targets, items, targets->has_global_phases);
    lay_out(launch, stand_in, plan, (struct clsan_shadow_layout *)(plan + 1),
            session->settings.checks & GROUP_RACE && items > 1);
    if (launch->shadows.trails && !launch->twin->has_wide_atomics)
        drop_trails(launch, "the device has no 64-bit atomics");
    else if (plan->has_global_race_shadows && !fits)
        drop_trails(launch, "it has too many work-items to tell apart");
    else if (launch->shadows.areas.failed)
        drop_trails(launch, "there is no memory for its shadows");
    if (launch->shadows.shortfall)
        launch->shadows.trails = launch->shadows.unsets = 0;
}

void plan_ranges(const struct launch *launch, struct text *ranges)
{
    struct clsan_range *all = (struct clsan_range *)ranges->bytes;
    for (size_t i = 0;
         launch->shadows.trails >> CLSAN_REGION_SVM & 1 && i < ranges->length / sizeof *all; i++) {
        const struct area *area = area_of(launch, all[i].base);
        const struct clsan_shadow_layout spot =
            area ? spot_in(area, 0) : (struct clsan_shadow_layout){0};
        all[i].trail = spot.trail;
        all[i].form = spot.form;
    }
}

cl_int bind_trails(struct launch *launch, cl_kernel kernel, cl_uint index, cl_command_queue queue)
{
    struct shadows *shadows = &launch->shadows;
    struct clsan_plan *plan = (struct clsan_plan *)shadows->plan.bytes;
    if (!shadows->plan.length)
        return CL_OUT_OF_HOST_MEMORY;
    if (shadows->words && !(shadows->trail = trail_take(launch->twin->target, queue, shadows->words,
                                                        &plan->epoch, &shadows->cleared)))
        drop_trails(launch, "its shadow memory does not fit on the device");
    if (shadows->cleared)
        text_add_bytes(&shadows->waits, (const void *)&shadows->cleared, sizeof(cl_event));
    struct clsan_shadow_layout *spot =
        (struct clsan_shadow_layout *)(plan + 1) + launch->twin->targets.variable_count;
    for (cl_uint i = 0; i < launch->kernel->count; i++)
        if (launch->arguments[i].has_word)
            spot++->form |= launch->arguments[i].place;
    const cl_int status =
        driver.clSetKernelArg(kernel, index, sizeof(cl_mem),
                              shadows->trail ? (const void *)&shadows->trail->buffer : NULL);
    return status ? status : driver.clSetKernelArg(kernel, index + 1, shadows->plan.length, plan);
}
