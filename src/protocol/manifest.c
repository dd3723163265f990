#include "protocol/manifest.h"

#include "base/json.h"
#include "protocol/rewriting.h"

#include <stdlib.h>
#include <string.h>

static const char *kept(const json_t *object, const char *key)
{
    return string_at(object, key);
}

static uint32_t index_in(const char *word, const char *const *words, uint32_t count)
{
    while (--count && strcmp(word, words[count]) != 0)
        continue;
    return count;
}

static const char *const spaces[] = {"private", "global", "constant", "local", "generic"};

static const void *copy_of(struct span array, size_t size, size_t *count)
{
    *count = array.length / size;
    void *copy = malloc(array.length + 1);
    return copy ? memcpy(copy, array.bytes, array.length) : NULL;
}

static void read_kernels(struct manifest *manifest, json_t *kernels)
{
    static const char *const kinds[] = {"value", "pointer", "image", "sampler"};
    struct text signatures = {0}, parameters = {0};
    const char *name;
    json_t *list, *item;
    size_t index;
    json_object_foreach (kernels, name, list) {
        const struct signature row = {name, manifest->parameters.count, json_array_size(list)};
        text_add_bytes(&signatures, &row, sizeof row);
        manifest->kernels.count++;
        manifest->parameters.count += row.count;
        json_array_foreach (list, index, item) {
            const struct parameter own = {kept(item, "name"), kept(item, "type"),
                                          integer_at(item, "size"),
                                          index_in(kept(item, "kind"), kinds, 4),
                                          index_in(kept(item, "space"), spaces, SPACES)};
            text_add_bytes(&parameters, &own, sizeof own);
        }
    }
    manifest->kernels.rows = (void *)signatures.bytes;
    manifest->parameters.rows = (void *)parameters.bytes;
}

static void read_sites(struct manifest *manifest, struct span sites, json_t *root)
{
    struct text rows = {0};
    json_t *all = json_array();
    json_object_set_new(root, "sites", all);
    for (struct span field; fields_take(&sites, &field); manifest->sites.count++) {
        json_t *item = json_loadb(field.bytes, field.length, JSON_ALLOW_NUL, NULL);
        const struct site row = {.place = {kept(item, "file"), kept(item, "before"),
                                           kept(item, "marked"), kept(item, "after"),
                                           integer_at(item, "line"), integer_at(item, "column")}};
        json_array_append_new(all, item);
        text_add_bytes(&rows, &row, sizeof row);
    }
    manifest->sites.rows = (void *)rows.bytes;
}

static bool is_true_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void read_facts(struct twin_facts *facts, const json_t *root)
{
    size_t index;
    const json_t *item;
    *facts = (struct twin_facts){
        .buffers = integer_at(root, "buffers"),
        .private_words = integer_at(root, "private_words"),
        .first_variable = integer_at(root, "first_variable"),
        .race_site_count = json_array_size(json_object_get(root, "watched")),
        .shares_variables = is_true_at(root, "shared"),
        .needs_svm_ranges = is_true_at(root, "searches"),
        .has_sub_groups = is_true_at(root, "sub_groups"),
        .has_global_phases = is_true_at(root, "sub_groups") || is_true_at(root, "copies"),
        .has_escapes = is_true_at(root, "escapes")};
    json_array_foreach (json_object_get(root, "targets"), index, item)
        facts->regions[index] = (struct region_use){
            integer_at(item, "element"), integer_at(item, "carries"),
            integer_at(item, "mode"),    integer_at(item, "wild"),
            integer_at(item, "kinds"),   __builtin_ctzll(integer_at(item, "granule") | 16),
            is_true_at(item, "opaque")};
    json_array_foreach (json_object_get(root, "barriers"), index, item)
        facts->has_global_phases |= (integer_at(item, "fences") & FENCE_GLOBAL) != 0;
}

/* The strings belong to the JSON, which `messages` holds. */
bool manifest_read(struct manifest *manifest, struct span reply)
{
    json_t *root = json_loadb(field_at(reply, 0).bytes, field_at(reply, 0).length, 0, NULL), *item;
    struct problem *problem = &manifest->problem;
    struct text shadowed = {0}, gaps = {0};
    size_t index;
    *manifest = (struct manifest){.texts = field_at(reply, 1), .messages.rows = (void *)root};
    read_facts(&manifest->facts, root);
    read_kernels(manifest, json_object_get(root, "kernels"));
    read_sites(manifest, field_at(reply, 2), root);
    problem->terms = copy_of(field_at(reply, 3), sizeof(struct term), &problem->term_count);
    problem->claims = copy_of(field_at(reply, 4), sizeof(struct claim), &problem->claim_count);
    problem->touches =
        copy_of(field_at(reply, 5), sizeof(struct touch_claim), &problem->touch_count);
    problem->guards = copy_of(field_at(reply, 6), sizeof(struct guard), &manifest->guard_count);
    json_array_foreach (json_object_get(root, "spots"), index, item) {
        const struct shadowed_variable row = {integer_at(item, "size"), integer_at(item, "target"),
                                              is_true_at(item, "local")};
        text_add_bytes(&shadowed, &row, sizeof row);
        manifest->shadowed.count++;
    }
    json_array_foreach (json_object_get(root, "gaps"), index, item) {
        const struct gap row = {kept(item, "reason"), integer_at(item, "site")};
        text_add_bytes(&gaps, &row, sizeof row);
        manifest->gaps.count++;
    }
    manifest->shadowed.rows = (void *)shadowed.bytes;
    manifest->gaps.rows = (void *)gaps.bytes;
    return root;
}

void manifest_free(struct manifest *manifest)
{
    const void *const arrays[] = {
        manifest->kernels.rows,   manifest->parameters.rows, manifest->sites.rows,
        manifest->shadowed.rows,  manifest->gaps.rows,       manifest->problem.terms,
        manifest->problem.claims, manifest->problem.touches, manifest->problem.guards};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free((void *)arrays[i]);
    json_decref((json_t *)manifest->messages.rows);
    *manifest = (struct manifest){0};
}

const struct signature *manifest_kernel(const struct manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->kernels.count; i++)
        if (strcmp(manifest->kernels.rows[i].name, name) == 0)
            return &manifest->kernels.rows[i];
    return NULL;
}

const struct parameter *manifest_parameter(const struct manifest *manifest,
                                           const struct signature *kernel, size_t index)
{
    return kernel && index < kernel->count ? &manifest->parameters.rows[kernel->first + index]
                                           : NULL;
}

json_t *place_json(const struct source_place *place)
{
    return json_pack("{so si si so so so}", "file", json_textf("%s", place->file), "line",
                     place->line, "column", place->column, "before",
                     json_textf("%s", place->before), "marked", json_textf("%s", place->marked),
                     "after", json_textf("%s", place->after));
}

const char *space_word(enum space space)
{
    return spaces[space];
}
