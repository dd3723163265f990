/* The extensions and optional features that a unit uses. */
#include "diagnostics/remarks.h"
#include "protocol/rewriting.h"
#include "rewrite/front/outline.h"
#include "rewrite/lint/lint.h"

#define SUB_GROUPS "cl_khr_subgroups __opencl_c_subgroups cl_intel_subgroups"
#define DOUBLES "cl_khr_fp64 cl_amd_fp64"

/* By how a name begins; the first that fits. An ability of nothing is a vendor's own. */
static const struct {
    const char *start, *ability;
} families[] = {
    {"intel_sub_group_", "cl_intel_subgroups"},
    {"intel_reqd_sub_group_size", "cl_intel_required_subgroup_size"},
    {"sub_group_shuffle_up", "cl_khr_subgroup_shuffle_relative"},
    {"sub_group_shuffle_down", "cl_khr_subgroup_shuffle_relative"},
    {"sub_group_shuffle", "cl_khr_subgroup_shuffle"},
    {"sub_group_rotate", "cl_khr_subgroup_rotate"},
    {"sub_group_clustered_rotate", "cl_khr_subgroup_rotate"},
    {"sub_group_ballot", "cl_khr_subgroup_ballot"},
    {"sub_group_clustered_", "cl_khr_subgroup_clustered_reduce"},
    {"sub_group_", SUB_GROUPS},
    {"get_sub_group_", SUB_GROUPS},
    {"get_num_sub_groups", SUB_GROUPS},
    {"get_max_sub_group_size", SUB_GROUPS},
    {"work_group_reduce_", "__opencl_c_work_group_collective_functions"},
    {"work_group_scan_", "__opencl_c_work_group_collective_functions"},
    {"work_group_broadcast", "__opencl_c_work_group_collective_functions"},
    {"enqueue_kernel", "__opencl_c_device_enqueue"},
    {"read_pipe", "__opencl_c_pipes"},
    {"write_pipe", "__opencl_c_pipes"},
    {"dot_4x8packed_", "cl_khr_integer_dot_product"},
    {"dot_acc_sat", "cl_khr_integer_dot_product"},
    {"amd_", "cl_amd_media_ops"},
    {"arm_dot", "cl_arm_integer_dot_product_int8"},
    {"arm_get_core_id", "cl_arm_core_id"},
    {"__builtin_amdgcn_", ""},
    {"__builtin_IB_", ""},
    {"__nvvm_", ""},
    {"qcom_", ""},
    {"__asm", ""},
};

/* OpenCL C 2.0 has these, always. */
static const char features_of_2_0[] =
    "__opencl_c_work_group_collective_functions __opencl_c_device_enqueue __opencl_c_pipes "
    "__opencl_c_read_write_images cl_khr_3d_image_writes __opencl_c_program_scope_global_variables";

/* And OpenCL C 3.1 has these. */
static const char features_of_3_1[] =
    "cl_khr_subgroups cl_khr_subgroup_extended_types cl_khr_subgroup_rotate "
    "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_extended_bit_ops "
    "cl_khr_integer_dot_product";

struct search {
    struct unit *unit;
    const char *topic;
    const char *granted; /* the abilities that the language version has */
    json_t *remarks;
    struct map declared, reported;
};

static const char *ability_of(const struct token *token)
{
    if (token_is(token, "asm"))
        return "";
    if (token_in(token,
                 "bitfield_insert bitfield_extract_signed bitfield_extract_unsigned bit_reverse"))
        return "cl_khr_extended_bit_ops";
    for (size_t i = 0; token->kind == TOKEN_WORD && i < COUNT_OF(families); i++)
        if (starts_with(token->bytes, families[i].start))
            return families[i].ability;
    return NULL;
}

bool is_extension_word(const struct token *token)
{
    /* Clang complains of inline assembly at its constraints. */
    return ability_of(token) ||
           (*token->bytes == '"' && token[1].kind != TOKEN_END && token_is(&token[1], "("));
}

static void add_use(struct search *search, int token, const char *what, const char *ability)
{
    const bool is_doubt = strcmp(search->topic, TOPIC_DOUBT) == 0;
    const int length = (int)strcspn(ability, " ");
    const char *key = *ability ? arena_string(ability, (size_t)length) : what;
    void **slot = slot_named(&search->reported, key);
    if (*slot || word_in(key, search->granted) ||
        (is_doubt ? word_in(key, basic_abilities) : !*ability))
        return;
    *slot = search;
    const char *text =
        *ability ? arena_format("%s needs %s%s", what, key,
                                is_doubt ? ", which is optional, and nothing tests for it" : "")
                 : arena_format("%s is one vendor's own, and nothing tests for that vendor", what);
    const char *hint =
        *ability ? arena_format("put it under `#ifdef %s` with another way beside it, or have the "
                                "host look in CL_DEVICE_EXTENSIONS",
                                key)
                 : "put it under a macro that only that vendor's build defines";
    json_object_set_new(add_remark(search->remarks, search->topic, search->unit, token, text, hint),
                        "ability", json_textf("%s", ability));
}

static void examine_call(struct search *search, const struct entity *call)
{
    const char *name = call->name;
    if (!call->arguments.count || map_has(&search->declared, name))
        return;
    const struct type *first = call->arguments.items[0];
    if (starts_with(name, "atom") && first->kind == TYPE_POINTER && first->element->size == 8)
        add_use(search, call->token, arena_format("`%s` on 64 bits", name),
                word_in(name, "atom_min atom_max atom_and atom_or atom_xor")
                    ? "cl_khr_int64_extended_atomics"
                    : "cl_khr_int64_base_atomics");
    if (starts_with(name, "write_image") && first->image_access != IMAGE_READ_ONLY &&
        strstr(first->plain->name, "image3d_t"))
        add_use(search, call->token, "writing to a 3D image", "cl_khr_3d_image_writes");
}

/* Without cl_khr_fp16, a half may only be pointed at. */
static void examine_value(struct search *search, const struct entity *value)
{
    const struct type *type = lane_type(innermost(value->type));
    const int token = value->token;
    type = type->kind == TYPE_ATOMIC ? type->element : type;
    if (type->kind == TYPE_FLOAT && type->size == 2)
        add_use(search, token, "a value of type `half`", "cl_khr_fp16");
    if (type->kind == TYPE_IMAGE)
        add_use(search, token, "an image", "__opencl_c_images");
    if (value->kind != ENTITY_OPERATION && type->image_access == IMAGE_READ_WRITE)
        add_use(search, token, "a read_write image", "__opencl_c_read_write_images");
    if (value->kind == ENTITY_VARIABLE && !value->function && value->type->space == SPACE_GLOBAL &&
        type->kind != TYPE_SAMPLER)
        add_use(search, token, "a variable at program scope",
                "__opencl_c_program_scope_global_variables");
}

void find_abilities(struct unit *unit, const char *topic, json_t *remarks)
{
    struct search search = {.unit = unit, .topic = topic, .remarks = remarks};
    const struct list outline = outline_of(unit);
    const char *options = field_at(field_at(unit->stored, UNIT_ORDER), ORDER_OPTIONS).bytes;
    const int asked = version_asked(options);
    search.granted = asked == 200 ? features_of_2_0 : asked >= 310 ? features_of_3_1 : "";
    LIST_EACH (const struct entity, entity, outline)
        if (entity->is_definition)
            *slot_named(&search.declared, entity->name) = &search;
    for (int i = 0; i < unit->tokens.count; i++) {
        const struct token *token = &unit->tokens.at[i];
        const bool is_double = token_in(token, "double double2 double3 double4 double8 double16");
        const char *ability = is_double ? DOUBLES : ability_of(token);
        if (ability && (is_double || !map_get(&search.declared, token->bytes, token->length)))
            add_use(&search, i, arena_format("`%s`", token_string(token)), ability);
    }
    LIST_EACH (const struct entity, entity, outline) {
        if (entity->kind == ENTITY_CALL)
            examine_call(&search, entity);
        else if (entity->kind != ENTITY_FUNCTION && entity->kind != ENTITY_OTHER)
            examine_value(&search, entity);
    }
    /* Compilers only warn of a pragma for an extension that they lack, so that is no need. */
    for (int i = 0; i < unit->tokens.count && strcmp(topic, TOPIC_DOUBT) == 0; i++) {
        const struct token *word = directive_word(&unit->tokens.at[i], 2);
        if (token_is(word, "EXTENSION") && starts_with(word[1].bytes, "cl_") &&
            token_is(directive_word(&unit->tokens.at[i], 5), "enable"))
            add_use(&search, i, "this pragma", token_string(&word[1]));
    }
}
