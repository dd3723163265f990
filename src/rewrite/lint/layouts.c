/* What a kernel's arguments point at, scalar by scalar, so that results can be compared by type. */
#include "base/json.h"
#include "rewrite/front/parse.h"
#include "rewrite/lint/lint.h"

#include <string.h>

enum { MOST_FIELDS = 256 };

struct flattening {
    json_t *fields;
    long long offset;
    const char *name;
    bool *has_pointers;
};

static void add_field(struct flattening at, int letter, long long size, long long count)
{
    json_array_append_new(at.fields, json_pack("{so ss sI sI}", "name", json_textf("%s", at.name),
                                               "type", arena_format("%c%lld", letter, size * 8),
                                               "offset", at.offset, "count", count));
}

static bool is_scalar(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
}

static void flatten(const struct type *type, struct flattening at)
{
    const bool is_run = type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR;
    const struct type *scalar = is_run || type->kind == TYPE_ATOMIC ? type->element : type;
    if (is_scalar(scalar)) {
        add_field(at,
                  scalar->kind == TYPE_FLOAT ? 'f'
                  : scalar->is_signed        ? 'i'
                                             : 'u',
                  scalar->size, is_run ? type->length : 1);
    } else if (type->kind == TYPE_ARRAY) {
        for (long long i = 0; i < type->length && json_array_size(at.fields) <= MOST_FIELDS; i++)
            flatten(scalar,
                    (struct flattening){at.fields, at.offset + i * scalar->size,
                                        arena_format("%s[%lld]", at.name, i), at.has_pointers});
    } else if (type->kind == TYPE_RECORD) {
        LIST_EACH (const struct field, field, *type->fields)
            flatten(field->type,
                    (struct flattening){at.fields, at.offset + field->offset,
                                        *field->name ? arena_format("%s.%s", at.name, field->name)
                                                     : at.name,
                                        at.has_pointers});
    } else {
        *at.has_pointers |= type->kind == TYPE_POINTER;
    }
}

static json_t *described(const struct variable *parameter, bool *has_pointers)
{
    const struct type *type = parameter->type;
    const bool is_pointer = type->kind == TYPE_POINTER;
    json_t *facts = json_pack("{so so}", "name", json_textf("%s", parameter->name), "type",
                              json_textf("%s", (is_pointer ? type->element : type)->shown));
    json_auto_t *fields = json_array();
    if (is_pointer && type->element->space != SPACE_LOCAL)
        flatten(type->element, (struct flattening){fields, 0, "", has_pointers});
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
    struct text text = {0};
    LIST_EACH (const struct function, function, program->reached)
        if (function->is_entry && strcmp(function->name, kernel) == 0)
            LIST_EACH (const struct variable, parameter, function->parameters)
                json_array_append_new(arguments, described(parameter, &has_pointers));
    json_auto_t *root = json_pack("{so sb sb}", "arguments", arguments, "pointers", has_pointers,
                                  "variables", program->shares_variables);
    text_add_json(&text, root, JSON_COMPACT);
    return arena_keep(&text);
}
