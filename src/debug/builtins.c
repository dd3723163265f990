#include "debug/builtins.h"

#include "debug/arithmetic.h"
#include "debug/range.h"

#include <math.h>

#define OF_RANGE "get_global_id get_global_size get_global_offset"
#define OF_GROUPS "get_local_id get_local_size get_group_id get_num_groups"

/* The last work-group of a range may be smaller than the others. */
static uint64_t ask_about_item(struct evaluation *evaluation, const char *name, uint64_t dimension)
{
    const json_t *capture = evaluation->debuggee->capture;
    const uint64_t first = range_size(capture, "offset", dimension),
                   all = range_size(capture, "global", dimension),
                   group = range_size(capture, "local", dimension),
                   id = dimension < 3 ? evaluation->debuggee->item[dimension] - first : 0;
    if (word_in(name, OF_RANGE))
        return ends_with(name, "id") ? first + id : ends_with(name, "size") ? all : first;
    if (!json_object_get(json_object_get(capture, "range"), "local") || !group)
        abandon(evaluation, "The driver chose the size of work-groups, and the capture lacks it.");
    const uint64_t rest = all - id / group * group;
    return ends_with(name, "local_id")   ? id % group
           : ends_with(name, "group_id") ? id / group
           : ends_with(name, "groups")   ? (all + group - 1) / group
           : rest < group                ? rest
                                         : group;
}

static struct value reinterpreted(struct evaluation *evaluation, struct value value, uint32_t type)
{
    const struct debug_type to = type_at(types_of(evaluation), type);
    value = loaded(evaluation, value);
    if (type_of(evaluation, value).kind == DEBUG_POINTER ||
        type_of(evaluation, value).size != to.size ||
        (to.kind != DEBUG_NUMBER && to.kind != DEBUG_VECTOR))
        abandon_for_type(evaluation, "That needs a number or a vector of the size of", type);
    value.type = type;
    return value;
}

static struct value extreme(struct evaluation *evaluation, const char *sign, struct value one,
                            struct value other)
{
    one = loaded(evaluation, one);
    other = loaded(evaluation, other);
    const bool is_other = is_true(evaluation, binary_operation(evaluation, sign, other, one));
    return converted(evaluation, is_other ? other : one, common_type(evaluation, one, other));
}

static struct value real_function(struct evaluation *evaluation, const char *name,
                                  struct value value)
{
    double real;
    const char *type = type_of(evaluation, value).number == VALUE_DOUBLE ? "double" : "float";
    value = converted(evaluation, value, type_named(types_of(evaluation), "double"));
    memcpy(&real, value.bytes, sizeof real);
    if (starts_with(name, "is"))
        return integer_value(evaluation, "int",
                             ends_with(name, "nan") ? isnan(real) != 0 : isinf(real) != 0);
    return real_value(evaluation, type,
                      ends_with(name, "abs")     ? fabs(real)
                      : ends_with(name, "floor") ? floor(real)
                                                 : sqrt(real));
}

static uint32_t type_after(struct evaluation *evaluation, const char *name, const char *prefix)
{
    return starts_with(name, prefix) ? type_named(types_of(evaluation), name + strlen(prefix))
                                     : NO_INDEX;
}

struct value call_builtin(struct evaluation *evaluation, const char *name,
                          const struct value *arguments, size_t count)
{
    const uint32_t as = type_after(evaluation, name, "as_"),
                   to = type_after(evaluation, name, "convert_");
    if (count == 1 && word_in(name, OF_RANGE " " OF_GROUPS))
        return integer_value(
            evaluation, "size_t",
            ask_about_item(evaluation, name, (uint64_t)integer_of(evaluation, arguments[0])));
    if (count == 1 && as != NO_INDEX)
        return reinterpreted(evaluation, arguments[0], as);
    if (count == 1 && to != NO_INDEX)
        return converted(evaluation, arguments[0], to);
    if (count == 1 && word_in(name, "isnan isinf fabs floor sqrt"))
        return real_function(evaluation, name, arguments[0]);
    if (count == 2 && word_in(name, "min max"))
        return extreme(evaluation, ends_with(name, "min") ? "<" : ">", arguments[0], arguments[1]);
    if (count == 3 && word_in(name, "clamp"))
        return extreme(evaluation, "<", extreme(evaluation, ">", arguments[0], arguments[1]),
                       arguments[2]);
    abandon(evaluation, "Cannot call `%s` with %zu argument%s; `help print` lists the functions.",
            name, count, plural(count));
}
