#include "finding/finding.h"

#include "os/file.h"
#include "os/module.h"

/* A finding must fit in one datagram. */
enum { LONGEST_TEXT = 8000 };

static json_t *clipped(const struct text *text)
{
    return json_textf("%.*s%s", LONGEST_TEXT, text_string(text),
                      text->length > LONGEST_TEXT ? "..." : "");
}

json_t *finding_new(const char *kind, enum severity severity, const char *format, ...)
{
    SCOPED struct text message = {0};
    TEXT_ADD_ARGUMENTS(&message, format);
    return json_pack("{ss ss si so s[] s[]}", "kind", kind, "severity", severity_name(severity),
                     "count", 1, "message", clipped(&message), "source", "notes");
}

void finding_set(json_t *finding, const char *member, const char *format, ...)
{
    SCOPED struct text value = {0};
    TEXT_ADD_ARGUMENTS(&value, format);
    json_object_set_new(finding, member, clipped(&value));
}

json_t *stack_json(const struct stack *stack)
{
    json_t *frames = json_array();
    for (int i = stack->has_script; i < stack->count; i++) {
        uint64_t offset;
        char *path OS_FREED = os_calling_module(stack->frames[i], &offset);
        if (path)
            json_array_append_new(frames, json_pack("{so sI}", "module", json_textf("%s", path),
                                                    "offset", (json_int_t)offset));
    }
    const struct script_stack *script = stack->has_script ? stack->frames[0] : NULL;
    for (size_t i = 0; script && i < script->count; i++)
        json_array_append_new(
            frames, json_pack("{so so si}", "file", json_textf("%s", script->frames[i].file),
                              "function", json_textf("%s", script->frames[i].function), "line",
                              script->frames[i].line));
    return frames;
}

void finding_set_stack(json_t *finding, const struct stack *stack)
{
    json_object_set_new(finding, "stack", stack_json(stack));
    if (stack->scope)
        set_integer(finding, "scope", stack->scope);
    if (stack->origin)
        set_integer(finding, "origin", stack->origin);
}

void finding_add_note(json_t *finding, const struct stack *stack, const char *format, ...)
{
    SCOPED struct text words = {0};
    TEXT_ADD_ARGUMENTS(&words, format);
    json_t *note =
        json_pack("{so so*}", "text", clipped(&words), "stack", stack ? stack_json(stack) : NULL);
    json_array_append_new(json_object_get(finding, "notes"), note);
    if (stack && stack->name)
        finding_add_note(finding, NULL, "the program calls it \"%s\"", stack->name);
}

void finding_add_source(json_t *finding, const json_t *site, const char *format, ...)
{
    static const char *const members[] = {"file", "line", "column", "before", "marked", "after"};
    SCOPED struct text words = {0};
    TEXT_ADD_ARGUMENTS(&words, format);
    json_t *place = json_pack("{so}", "label", clipped(&words));
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(place, members[i], json_deep_copy(json_object_get(site, members[i])));
    json_array_append_new(json_object_get(finding, "source"), place);
}
