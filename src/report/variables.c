#include "report/variables.h"

#include "finding/finding.h"
#include "os/symbols.h"

/* GCC calls a function's static variable `name.1`, and Clang `function.name`. */
static struct text name_in_source(const char *symbol)
{
    const char *dot = strchr(symbol, '.');
    if (dot && !isdigit((unsigned char)dot[1]))
        symbol = dot + 1;
    return text_new("%.*s", (int)strcspn(symbol, "."), symbol);
}

bool describe_overrun(json_t *finding)
{
    const json_t *range = json_object_get(finding, "range");
    const char *module = string_at(range, "module");
    const uint64_t offset = (uint64_t)integer_at(range, "offset");
    const unsigned long long size = (unsigned long long)integer_at(range, "size");
    const struct os_variable variable =
        integer_at(range, "in_frame")
            ? os_local_variable(module, offset, integer_at(range, "in_frame"))
            : os_static_variable(module, offset);
    if (!variable.name || size <= variable.size - variable.offset)
        return false;
    SCOPED struct text name = name_in_source(variable.name);
    SCOPED struct text from = text_new(" from byte %llu", (unsigned long long)variable.offset);
    finding_set(finding, "key", "%s past a variable", string_at(finding, "message"));
    finding_set(finding, "message", "%s is given %llu bytes%s of the variable `%s`, which has %llu",
                string_at(finding, "message"), size, variable.offset ? text_string(&from) : "",
                text_string(&name), (unsigned long long)variable.size);
    if (strcmp(string_at(finding, "kind"), "host-memory") == 0 && variable.size == sizeof(void *))
        finding_set(finding, "hint",
                    "`%s` has the size of a pointer; if it is one, pass it without `&`",
                    text_string(&name));
    finding_add_note(finding, NULL, "the call went to the driver");
    json_object_del(finding, "range");
    return true;
}
