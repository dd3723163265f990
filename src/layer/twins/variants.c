#include "layer/twins/variants.h"

#include "layer/twins/earlier_runs.h"
#include "protocol/rewriting.h"

#include <utlist.h>

/* Each costs a compilation. From the third on a variant has the shadows of all before it, and from
 * the fifth on every check of bounds. Lean ones are counted apart. */
enum { EXACT_VARIANTS = 3, PROVED_VARIANTS = 4, LEAN_VARIANTS = 3 };

/* A check that is inlined takes as long to compile as a million calls of it take to run. So a twin
 * with many checks is compact for its first million work-items. */
enum { MANY_CHECKS = 128, COMPACT_ITEMS = 1 << 20 };

static bool has_checks(const struct variant *variant, struct span proved)
{
    for (size_t i = 0; i < proved.length; i++)
        if (variant->proved.bytes[i] > proved.bytes[i])
            return false;
    return true;
}

static bool serves(const struct variant *variant, const struct needs *needs)
{
    return (needs->is_in_bounds || !variant->is_in_bounds) && has_checks(variant, needs->proved) &&
           variant->largest_group >= needs->largest_group &&
           (needs->has_required_size || !variant->takes_any_size) &&
           !(needs->irregular_regions & ~variant->irregular_regions) &&
           !(needs->race_regions & ~variant->race_regions) &&
           !(needs->init_regions & ~variant->init_regions);
}

static int excess_of(const struct variant *variant, const struct needs *needs)
{
    return __builtin_popcountll(variant->race_regions & ~needs->race_regions) +
           __builtin_popcountll(variant->init_regions & ~needs->init_regions) +
           (needs->is_in_bounds && !variant->is_in_bounds);
}

/* Left to itself, NVIDIA's compiler gives a kernel the hundred registers that the cold paths of its
 * checks could use, and then a third as many groups run at once. Each of these limits is the most
 * with which a multiprocessor holds some number of 256 work-items. Gives 0 for none. */
static size_t registers_for(const struct twin *twin, const struct variant *variant)
{
    static const struct {
        uint64_t words;
        size_t registers;
    } steps[] = {{4, 32}, {8, 40}, {16, 48}, {32, 64}, {72, 80}, {160, 128}};
    enum { WORDS_FOR_BOUNDS = 4 };
    const bool checks_bounds = !variant->is_in_bounds && strchr(text_string(&variant->proved), '0');
    const bool has_cold_paths = variant->race_regions || checks_bounds;
    const uint64_t words =
        twin->manifest.facts.private_words + (checks_bounds ? WORDS_FOR_BOUNDS : 0);
    for (size_t i = 0; has_cold_paths && i < COUNT_OF(steps); i++)
        if (words <= steps[i].words)
            return steps[i].registers;
    return 0;
}

/* NVIDIA gives out registers in eights, to fours of warps. Gives 0 for no limit. */
static size_t register_limit(const struct twin *twin, const struct variant *variant)
{
    const size_t in_all =
        QUERY(cl_uint, clGetDeviceInfo, twin->on.device, CL_DEVICE_REGISTERS_PER_BLOCK_NV);
    const size_t wanted = in_all ? registers_for(twin, variant) : 0;
    const size_t room =
        variant->largest_group ? in_all / ((variant->largest_group + 127) / 128 * 128) / 8 * 8 : 0;
    return wanted && (!room || wanted < room) ? wanted : room;
}

static void build(const struct twin *twin, struct variant *variant)
{
    SCOPED struct text prefix = {0}, option = {0};
    for (size_t i = 0; i < variant->proved.length; i++)
        text_format(&prefix, "#define " PROVED_MACRO "%zu %c\n", i, variant->proved.bytes[i]);
    text_format(
        &prefix, "#define " RACE_SHADOWS_MACRO " %#llxul\n#define " INIT_SHADOWS_MACRO " %#llxul\n",
        (unsigned long long)variant->race_regions, (unsigned long long)variant->init_regions);
    text_format(&prefix, "#define " IN_BOUNDS_MACRO " %d\n", variant->is_in_bounds);
    text_format(&prefix, "#define " IRREGULAR_MACRO " %#llxul\n#define " COMPACT_MACRO " %d\n",
                (unsigned long long)variant->irregular_regions, variant->is_compact);
    const size_t registers = register_limit(twin, variant);
    if (registers)
        text_format(&option, "-cl-nv-maxrregcount=%zu", registers);
    /* The compiler ignores the limit for a kernel that has this attribute. */
    variant->takes_any_size &= registers != 0;
    if (variant->takes_any_size)
        text_add(&prefix, "#define reqd_work_group_size(x, y, z) unused\n");
    variant->handle =
        compile_twin(twin, text_string(&prefix), text_string(&option), &variant->refusal);
}

static bool may_be_compact(const struct twin *twin)
{
    return twin->items <= COMPACT_ITEMS && !twin_shares_variables(twin);
}

static bool has_many_checks(const struct twin *twin, const struct variant *variant)
{
    size_t count = 0;
    for (size_t i = 0; i < twin->manifest.sites.count; i++) {
        const struct site *site = &twin->manifest.sites.rows[i];
        count += site->can_be_compact && ((size_t)site->claim >= variant->proved.length ||
                                          variant->proved.bytes[site->claim] == '0');
    }
    return count >= MANY_CHECKS;
}

/* A claim that has failed once is likely to fail again, so it stays checked. */
static struct variant *variant_new(struct twin *twin, const struct needs *needs, int count)
{
    const struct span proved = needs->proved;
    const struct variant *last = twin->variants;
    struct variant *variant = calloc(1, sizeof *variant);
    if (!variant || !text_grow(&variant->proved, proved.length)) {
        free(variant);
        return NULL;
    }
    const bool gives_up = count >= PROVED_VARIANTS && !has_checks(last, proved);
    for (size_t i = 0; i < proved.length; i++)
        variant->proved.bytes[i] =
            proved.bytes[i] == '1' && (!last || last->proved.bytes[i] == '1') && !gives_up ? '1'
                                                                                           : '0';
    variant->is_compact = may_be_compact(twin) && has_many_checks(twin, variant);
    variant->irregular_regions = needs->irregular_regions | (last ? last->irregular_regions : 0);
    variant->race_regions = needs->race_regions;
    variant->init_regions = needs->init_regions;
    variant->is_lean = needs->is_lean && needs->is_large;
    variant->is_in_bounds = variant->is_lean && needs->is_in_bounds;
    for (; last && !variant->is_lean && (needs->is_lean || count >= EXACT_VARIANTS);
         last = last->next) {
        variant->race_regions |= last->race_regions;
        variant->init_regions |= last->init_regions;
    }
    variant->largest_group = needs->largest_group;
    variant->takes_any_size = needs->has_required_size;
    match_earlier_runs(twin, variant, !needs->is_large);
    build(twin, variant);
    LL_PREPEND(twin->variants, variant);
    return variant;
}

/* Kernels that share variables have one variant, with all the shadows that any of them may need. */
static void widen_for_all(const struct twin *twin, struct needs *needs)
{
    const unsigned checks = session->settings.checks;
    const struct twin_facts *facts = &twin->manifest.facts;
    const bool has_escapes = checks & GROUP_UNINIT && facts->escaped_taint &&
                             !facts->regions[CLSAN_REGION_ESCAPED].is_opaque;
    const uint64_t own = has_escapes ? CLSAN_PRIVATE_REGIONS : region_bit(CLSAN_REGION_PRIVATE);
    needs->race_regions =
        checks & (GROUP_RACE | GROUP_UNINIT) && twin->has_wide_atomics ? ~CLSAN_PRIVATE_REGIONS : 0;
    needs->init_regions = checks & GROUP_UNINIT ? ~CLSAN_PRIVATE_REGIONS | own : own;
    needs->irregular_regions = UINT64_MAX;
    needs->is_large = needs->has_required_size = false;
}

/* The caller has the twin's lock. */
static const struct variant *find_or_build(struct twin *twin, struct needs needs)
{
    struct variant *variant, *best = NULL;
    int count = 0, lean_count = 0;
    LL_FOREACH (twin->variants, variant) {
        ++*(variant->is_lean ? &lean_count : &count);
        if (serves(variant, &needs) && (variant->handle || !variant->is_lean) &&
            (!variant->is_compact || may_be_compact(twin)) &&
            (!best || excess_of(variant, &needs) <= excess_of(best, &needs)))
            best = variant;
    }
    needs.is_large &= needs.is_lean ? lean_count < LEAN_VARIANTS : count < EXACT_VARIANTS;
    if (best && (best->is_compact || !needs.is_large || !excess_of(best, &needs)))
        return best;
    variant = variant_new(twin, &needs, count);
    return best && (!variant || (variant->is_lean && !variant->handle)) ? best : variant;
}

/* A launch that awaits a proof builds what it would with that, so all runs build the same. */
const struct variant *variant_for(struct twin *twin, struct needs needs)
{
    if (twin_shares_variables(twin))
        widen_for_all(twin, &needs);
    OS_HOLD(&twin->lock);
    if (may_be_compact(twin))
        twin->items += needs.items > COMPACT_ITEMS ? COMPACT_ITEMS + 1 : needs.items;
    if (needs.awaits_proof && needs.is_large) {
        struct needs with_proof = needs;
        with_proof.is_in_bounds = true;
        find_or_build(twin, with_proof);
        needs.is_large = false;
    }
    return find_or_build(twin, needs);
}

void free_variants(struct twin *twin)
{
    struct variant *variant, *next;
    LL_FOREACH_SAFE (twin->variants, variant, next) {
        RELEASE(variant->handle);
        text_free(&variant->proved);
        text_free(&variant->refusal);
        free(variant);
    }
}

const char *twin_kernel_choose(struct twin_kernel *kernel, struct twin *twin, const char *name,
                               struct needs needs)
{
    needs.largest_group = kernel->largest_group;
    const struct variant *variant = variant_for(twin, needs);
    if (!variant)
        return NO_MEMORY_FOR_TWIN;
    if (variant != kernel->variant) {
        RELEASE(kernel->handle);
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
    RELEASE(kernel->handle);
    *kernel = (struct twin_kernel){0};
}
