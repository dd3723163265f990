/* Hints that the numbers of many rules can give. */
#include "layer/api/rules.h"
#include "layer/call/sizes.h"

void hint_at_size(json_t *finding, const char *name, cl_ulong size)
{
    SCOPED struct text hint = {0};
    if (explain_size(&hint, name, size))
        set_hint(finding, "%s", text_string(&hint));
}

/* A number that is only large may have nothing to do with the finding. */
static bool is_to_blame(const json_t *finding, cl_ulong size)
{
    SCOPED struct text digits = text_new("%llu", (unsigned long long)size);
    return size >= IMPOSSIBLE_SIZE || strstr(string_at(finding, "message"), text_string(&digits));
}

static void explain_argument(struct text *hint, const struct call *call,
                             const struct call_parameter *parameter)
{
    const json_t *finding = call->verdict->finding;
    size_t sizes[3];
    const size_t count = call_sizes(call, parameter, sizes);
    for (size_t i = 0; i < count && !hint->length; i++) {
        SCOPED struct text name = text_new("`%s[%zu]`", parameter->name, i);
        if (is_to_blame(finding, sizes[i]))
            explain_listed_size(hint, text_string(&name), sizes[i]);
    }
    SCOPED struct text name = text_new("`%s`", parameter->name);
    if (parameter->role == ROLE_VALUE && word_in(parameter->type, "size_t cl_uint") &&
        is_to_blame(finding, call_number(call, parameter)))
        explain_size(hint, text_string(&name), call_number(call, parameter));
}

void hint_at_arguments(const struct call *call)
{
    SCOPED struct text hint = {0};
    if (strcmp(string_at(call->verdict->finding, "kind"), "invalid-handle") == 0)
        return;
    EACH_PARAMETER (parameter, call->function)
        if (!hint.length)
            explain_argument(&hint, call, parameter);
    if (hint.length)
        set_hint(call->verdict->finding, "%s", hint.bytes);
}

void hint_at_overrun(json_t *finding, const char *holder, size_t room, size_t offset, size_t size)
{
    const size_t times = room && size % room == 0 ? size / room : 0;
    if (!room)
        return;
    if (offset >= room)
        set_hint(finding, "the offset alone is past the %s's last byte, which is %zu", holder,
                 room - 1);
    else if (!offset && times > 1 && times <= sizeof(cl_long16) && !has_several_bits(times))
        set_hint(finding,
                 "the size is exactly %zu times the %s's, as when one counts bytes and the other "
                 "elements, or their types differ",
                 times, holder);
    else if (offset && size == room)
        set_hint(finding, "the size is the whole %s's; after the offset, %zu bytes are left",
                 holder, room - offset);
    else
        set_hint(finding, "that is %zu byte%s too many", size - (room - offset),
                 plural(size - (room - offset)));
}
