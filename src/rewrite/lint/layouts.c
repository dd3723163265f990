/* What a kernel's arguments point at, scalar by scalar, so that results can be compared by type. */
#include "rewrite/lint/lint.h"

enum { MOST_FIELDS = 256 };

/* Appends the scalars of a type that is at `offset`, and says whether it has a pointer. */
static bool flatten(json_t *fields, const struct type *type, long long offset, const char *name)
{
    const bool is_run = type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR;
    const struct type *scalar = is_run || type->kind == TYPE_ATOMIC ? type->element : type;
    bool has_pointers = type->kind == TYPE_POINTER;
    if (scalar->kind == TYPE_INTEGER || scalar->kind == TYPE_FLOAT) {
        const int letter = scalar->kind == TYPE_FLOAT ? 'f' : scalar->is_signed ? 'i' : 'u';
        json_array_append_new(fields,
                              json_pack("{so ss sI sI}", "name", json_textf("%s", name), "type",
                                        arena_format("%c%lld", letter, scalar->size * 8), "offset",
                                        offset, "count", is_run ? type->length : 1));
    } else if (type->kind == TYPE_ARRAY) {
        for (long long i = 0; i < type->length && json_array_size(fields) <= MOST_FIELDS; i++)
            has_pointers |= flatten(fields, scalar, offset + i * scalar->size,
                                    arena_format("%s[%lld]", name, i));
    } else if (type->kind == TYPE_RECORD) {
        LIST_EACH (const struct field, field, *type->fields)
            has_pointers |= flatten(fields, field->type, offset + field->offset,
                                    *field->name ? arena_format("%s.%s", name, field->name) : name);
    }
    return has_pointers;
}

static json_t *described(const struct variable *parameter, bool *has_pointers)
{
    const struct type *type = parameter->type;
    const bool is_pointer = type->kind == TYPE_POINTER;
    json_t *facts = json_pack("{so so}", "name", json_textf("%s", parameter->name), "type",
                              json_textf("%s", (is_pointer ? type->element : type)->shown));
    json_auto_t *fields = json_array();
    if (is_pointer && type->element->space != SPACE_LOCAL)
        *has_pointers |= flatten(fields, type->element, 0, "");
    if (json_array_size(fields) && json_array_size(fields) <= MOST_FIELDS)
        json_object_set_new(facts, "element",
                            json_pack("{sI sO}", "size", type->element->size, "fields", fields));
    return facts;
}

struct span describe_layouts(const char *kernel, struct span units)
{
    const struct program *program = program_open(units, kernel);
    json_t *arguments = json_array();
    bool has_pointers = false;
    LIST_EACH (const struct variable, parameter, program->kernel->parameters)
        json_array_append_new(arguments, described(parameter, &has_pointers));
    json_auto_t *root = json_pack("{so sb sb}", "arguments", arguments, "pointers", has_pointers,
                                  "variables", program->shares_variables);
    return arena_json(root);
}
