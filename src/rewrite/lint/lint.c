/* What a unit takes for granted is found by preprocessing it again for a device with no options:
 * what is left of an extension's use then has no guard. */
#include "rewrite/lint/lint.h"

#include "diagnostics/remarks.h"
#include "protocol/rewriting.h"
#include "rewrite/preprocess/preprocess.h"
#include "rewrite/source/locate.h"

enum { MOST_DIAGNOSTICS = 20 };

json_t *add_remark(json_t *remarks, const char *topic, struct unit *unit, int token,
                   const char *text, const char *hint)
{
    json_t *remark = json_pack("{ss so so}", "topic", topic, "text", json_textf("%s", text), "hint",
                               json_textf("%s", hint));
    if (token >= 0 && token < unit->tokens.count) {
        const struct source_place place = locate(unit, token, token);
        json_object_set_new(remark, "site", place_json(&place));
    }
    json_array_append_new(remarks, remark);
    return remark;
}

/* Parses the unit anew. The parse alone sees as_type() as a function, and so as no constant. */
static struct list diagnose(struct unit *unit, bool every_builtin)
{
    unit_parse(unit, every_builtin);
    const struct list all = unit_diagnostics(unit);
    struct list found = {0};
    LIST_EACH (const struct diagnostic, one, all)
        if (one->token >= 0 && (one->is_error || unit->dialect.warns) &&
            !(strstr(one->message, "not a compile-time constant") && strstr(unit->text, "as_")))
            list_add(&found, one);
    return found;
}

static bool has_one_in_line(const struct unit *unit, struct list diagnostics, int token)
{
    LIST_EACH (const struct diagnostic, other, diagnostics)
        if (unit->tokens.at[other->token].line == unit->tokens.at[token].line)
            return true;
    return false;
}

#define WIDE_BLANK "a no-break or other Unicode space stands before this"

/* Preprocessed text has no comments, so only blanks lie between its tokens. */
static void add_wide_blank(const struct unit *unit, struct list *errors)
{
    const char *at = unit->text;
    for (int i = 0; i < unit->tokens.count; at += unit->tokens.at[i++].length) {
        for (; at < unit->tokens.at[i].bytes; at++) {
            if (*at & 0x80) {
                list_add(errors, NEW_WITH(struct diagnostic, .token = i, .message = WIDE_BLANK));
                return;
            }
        }
    }
}

/* The errors under the version that was asked for, less those that every compiler would give. The
 * unit is left parsed leniently. */
static struct list strict_errors(struct unit *unit, struct list *lenient)
{
    const int asked =
        version_asked(field_at(field_at(unit->stored, UNIT_ORDER), ORDER_OPTIONS).bytes);
    struct list own = {0};
    *slot_named(&unit->dialect.values, "cl_khr_fp64") = "1";
    unit->dialect.version = asked ? asked : 120;
    unit->dialect.has_generic =
        asked == 200 ||
        (asked >= 300 && dialect_macro(&unit->dialect, "__opencl_c_generic_address_space"));
    const struct list strict = *lenient = diagnose(unit, false);
    if (strict.count) {
        /* As the compiler that accepts most would. */
        unit->dialect.version = 300;
        unit->dialect.has_generic = true;
        *lenient = diagnose(unit, false).count ? diagnose(unit, true) : (struct list){0};
    }
    LIST_EACH (const struct diagnostic, error, strict)
        if (!has_one_in_line(unit, *lenient, error->token) &&
            !has_one_in_line(unit, own, error->token) &&
            !is_extension_word(&unit->tokens.at[error->token]) && own.count < MOST_DIAGNOSTICS)
            list_add(&own, error);
    add_wide_blank(unit, &own);
    return own;
}

static void add_strict_errors(struct unit *unit, struct list errors, json_t *remarks)
{
    LIST_EACH (const struct diagnostic, error, errors) {
        const char *text = "only some compilers accept this";
        const char *hint = "without -cl-std a driver may compile as OpenCL C 1.2, and in 3.0 most "
                           "later features are optional";
        if (strstr(error->message, "changes address space")) {
            text = "a pointer loses its address space, which only some compilers allow";
            hint = "with no qualifier a pointer is __private; give both sides the same one, such "
                   "as __global";
        } else if (strcmp(error->message, WIDE_BLANK) == 0) {
            hint = "text from a web page has them; use plain spaces";
        }
        add_remark(remarks, TOPIC_DOUBT, unit, error->token,
                   arena_format("%s: %s", text, error->message), hint);
    }
}

static void add_errors(struct unit *unit, struct list errors, const char *topic, json_t *remarks)
{
    struct list seen = {0};
    LIST_EACH (const struct diagnostic, error, errors) {
        if (!is_extension_word(&unit->tokens.at[error->token]) &&
            !has_one_in_line(unit, seen, error->token))
            add_remark(remarks, topic, unit, error->token, error->message, "");
        list_add(&seen, error);
        if (seen.count == MOST_DIAGNOSTICS)
            break;
    }
}

/* The errors that the unit has only where a pointer with no address space is generic. It is
 * preprocessed as for such a compiler, since it may test for one. */
static void find_generic_conflicts(struct span stored, const char *topic, json_t *remarks)
{
    struct text macros = {0};
    struct span generic;
    if (!strstr(field_at(stored, UNIT_TEXT).bytes, "private"))
        return;
    const struct span order = field_at(stored, UNIT_ORDER);
    const int asked = version_asked(field_at(order, ORDER_OPTIONS).bytes);
    const int version = asked > 300 ? asked : 300;
    write_macros(arena_format("%s __opencl_c_generic_address_space", basic_abilities), version,
                 version, &macros);
    const bool is_bare =
        try_preprocess(arena_keep(&macros), order, field_at(stored, UNIT_FILES), &generic);
    struct unit *unit = unit_open(is_bare ? generic : stored);
    *slot_named(&unit->dialect.values, "cl_khr_fp64") = "1";
    unit->dialect.version = 300;
    unit->dialect.has_generic = true;
    const struct list errors = diagnose(unit, false);
    unit->dialect.has_generic = false;
    struct list told = errors.count ? diagnose(unit, false) : errors;
    const size_t most = told.count + MOST_DIAGNOSTICS;
    LIST_EACH (const struct diagnostic, error, errors) {
        if (told.count == most || has_one_in_line(unit, told, error->token) ||
            !(strstr(error->message, "__generic") || strstr(error->message, "conflicting types")))
            continue;
        list_add(&told, error);
        add_remark(remarks, topic, unit, error->token,
                   arena_format("a pointer with no address space is taken as __private, which "
                                "fails where such pointers are generic: %s",
                                error->message),
                   "a plain pointer is __private in OpenCL C 1.2, and generic in 2.0 and in many "
                   "3.0 compilers; write __private on both sides or on neither, or build with "
                   "-cl-std=CL1.2");
    }
}

/* An #error on the way is a guard, for every ability. */
static void find_doubts(struct span stored, json_t *remarks)
{
    const struct span order = field_at(stored, UNIT_ORDER);
    const int asked = version_asked(field_at(order, ORDER_OPTIONS).bytes);
    struct text macros = {0};
    struct span bare;
    struct list lenient;
    write_macros(basic_abilities, asked ? asked : 120, asked ? asked : 120, &macros);
    const bool is_bare =
        try_preprocess(arena_keep(&macros), order, field_at(stored, UNIT_FILES), &bare);
    struct unit *unit = unit_open(is_bare ? bare : stored);
    add_strict_errors(unit, strict_errors(unit, &lenient), remarks);
    if (is_bare)
        find_abilities(unit, TOPIC_DOUBT, remarks);
    find_plain_inlines(unit, remarks);
}

static void examine(const char *topics, struct span stored, json_t *remarks)
{
    struct unit *unit = unit_open(stored);
    struct list lenient = {0}, strict = {0};
    const bool has_generic = unit->dialect.has_generic;
    const int asked = version_asked(field_at(field_at(stored, UNIT_ORDER), ORDER_OPTIONS).bytes);
    if (strpbrk(topics, TOPIC_ERROR TOPIC_NEED))
        strict = strict_errors(unit, &lenient);
    /* Of a build that a driver refused, the first remark is told. */
    if (has_generic && strcmp(topics, TOPIC_ERROR) == 0)
        find_generic_conflicts(stored, TOPIC_ERROR, remarks);
    if (strstr(topics, TOPIC_ERROR)) {
        add_errors(unit, lenient, TOPIC_ERROR, remarks);
        if (!strstr(topics, TOPIC_DOUBT) && !strstr(topics, TOPIC_UNDEFINED))
            add_errors(unit, strict, TOPIC_ERROR, remarks);
    }
    if (strstr(topics, TOPIC_NEED)) {
        find_abilities(unit, TOPIC_NEED, remarks);
        find_amounts(unit, remarks);
        /* NVIDIA's compiler has generic pointers, and no feature that says so. */
        LIST_EACH (const struct diagnostic, error, strict)
            if (strstr(error->message, "changes address space"))
                json_object_set_new(
                    add_remark(remarks, TOPIC_NEED, unit, error->token,
                               "a pointer with no address space needs the generic address space",
                               "give it the address space of what it points at, such as __global"),
                    "ability",
                    json_string("__opencl_c_generic_address_space cl_nv_compiler_options"));
    }
    if (strstr(topics, TOPIC_UNDEFINED) && !lenient.count) {
        unit->dialect.warns = true;
        add_errors(unit, diagnose(unit, false), TOPIC_UNDEFINED, remarks);
    }
    if (!strstr(topics, TOPIC_DOUBT))
        return;
    find_doubts(stored, remarks);
    find_needless_tests(stored, remarks);
    const bool is_told_as_error = has_generic && strstr(topics, TOPIC_ERROR);
    if (!is_told_as_error && (!asked || asked >= 200))
        find_generic_conflicts(stored, TOPIC_DOUBT, remarks);
}

struct span lint(struct span question, struct span stored)
{
    const char *topics = fields_next(&question).bytes;
    json_auto_t *remarks = json_array();
    if (field_at(stored, UNIT_MACROS).length ||
        try_preprocess(fields_next(&question), field_at(stored, UNIT_ORDER), (struct span){"", 0},
                       &stored))
        examine(topics, stored, remarks);
    else
        json_object_set_new(add_remark(remarks, TOPIC_ERROR, NULL, -1, stored.bytes, ""), "log",
                            json_true());
    return arena_json(remarks);
}
