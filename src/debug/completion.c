#include "debug/completion.h"

#include "debug/frames.h"

void add_function_names(const struct debugger *debugger, struct text *words)
{
    const struct manifest *manifest = &debugger->debuggee.types.manifest;
    for (size_t i = 0; i < manifest->functions.count; i++)
        fields_add_string(words, manifest->functions.rows[i].name);
}

static void add_members(const struct types *types, uint32_t index, struct text *words)
{
    const struct debug_type type = type_at(types, index);
    if (type.kind == DEBUG_POINTER)
        add_members(types, type.element, words);
    for (uint32_t i = 0; type.kind == DEBUG_RECORD && i < type.member_count; i++) {
        const struct debug_member *member = &types->manifest.members.rows[type.first_member + i];
        if (*member->name)
            fields_add_string(words, member->name);
        else
            add_members(types, (uint32_t)member->type, words);
    }
}

/* Where a run of names, members and indices begins, such as `cells[i + 1].size`. */
static size_t start_of_operand(const char *text, size_t end)
{
    for (int depth = 0; end; end--) {
        const char last = text[end - 1];
        depth += (last == ']' || last == ')') - (last == '[' || last == '(');
        if (last == '>' && end > 1 && text[end - 2] == '-')
            end--;
        else if (depth < 0 || (!depth && !isalnum((unsigned char)last) && !strchr("_.[(", last)))
            break;
    }
    return end;
}

void add_operand_names(struct debugger *debugger, const char *before, struct text *words)
{
    const struct manifest *manifest = &debugger->debuggee.types.manifest;
    const size_t sign = ends_with(before, "->") ? 2 : ends_with(before, "."),
                 end = strlen(before) - sign, start = start_of_operand(before, end);
    struct evaluation evaluation = evaluation_in(debugger);
    SCOPED struct text operand = text_new("%.*s", (int)(end - start), before + start);
    SCOPED_EXPRESSION struct expression expression = {0};
    struct value value;
    evaluation.is_dry = true;
    if (sign &&
        expression_read(&expression, text_string(&operand), debugger->debuggee.sources.macros) &&
        evaluate(&evaluation, &expression, &value))
        add_members(&debugger->debuggee.types, value.type, words);
    for (uint32_t i = 0; !sign && i < manifest->objects.count; i++) {
        const char *name = manifest->objects.rows[i].name;
        if (*name && (is_argument_memory(&debugger->debuggee, i)
                          ? trace_object_size(debugger->debuggee.trace, i) &&
                                trace_lookup(manifest, evaluation.point, name) == NO_INDEX
                          : trace_is_visible(manifest, evaluation.point, i)))
            fields_add_string(words, name);
    }
}
