#include "layer/twins/targets.h"

#include "base/json.h"

/* CLK_GLOBAL_MEM_FENCE, as the rewriter reads it. */
enum { GLOBAL_FENCE = 2 };

static bool is_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

void read_targets(const json_t *manifest, struct targets *targets)
{
    size_t index;
    const json_t *item;
    for (size_t i = 0; i < CLSAN_REGIONS; i++) {
        item = json_array_get(json_object_get(manifest, "targets"), i);
        targets->each[i] =
            (struct reached){(unsigned)integer_at(item, "mode"),
                             (unsigned)integer_at(item, "wild"),
                             (unsigned)integer_at(item, "kinds"),
                             (unsigned)__builtin_ctzll(integer_at(item, "granule") | 16),
                             (size_t)integer_at(item, "element"),
                             (uint64_t)integer_at(item, "carries"),
                             is_true_at(item, "opaque")};
    }
    json_array_foreach (json_object_get(manifest, "spots"), index, item) {
        const struct shared_variable variable = {(size_t)integer_at(item, "size"),
                                                 (unsigned)integer_at(item, "target"),
                                                 is_true_at(item, "local")};
        text_add_bytes(&targets->variables, &variable, sizeof variable);
    }
    targets->variable_count = targets->variables.length / sizeof(struct shared_variable);
    targets->watched_count = json_array_size(json_object_get(manifest, "watched"));
    targets->has_sub_groups = is_true_at(manifest, "sub_groups");
    targets->has_escapes = is_true_at(manifest, "escapes");
    targets->has_global_phases = is_true_at(manifest, "copies") || targets->has_sub_groups;
    json_array_foreach (json_object_get(manifest, "barriers"), index, item)
        targets->has_global_phases |= (integer_at(item, "fences") & GLOBAL_FENCE) != 0;
}
