#include "layer/wording/checks.h"

/* An integer, rounded to nearest even with that many significant bits. */
static void add_rounded(struct text *out, uint64_t bits, enum value_type type, unsigned digits)
{
    const bool is_negative = type == VALUE_SIGNED && (int64_t)bits < 0;
    const uint64_t size = is_negative ? -bits : bits;
    uint64_t step = 1;
    while (size / step >> digits)
        step *= 2;
    const uint64_t steps = size / step + (size % step * 2 + size / step % 2 > step);
    const double rounded = (double)steps * (double)step;
    text_add(out, is_negative ? "-" : "");
    if (digits == HALF_DIGITS && rounded > LARGEST_HALF)
        text_add(out, "infinity");
    else
        text_format(out, "%.0f", rounded);
}

const struct site *other_site(const struct fault *fault)
{
    const uint64_t number = fault->record->where;
    return number < fault->manifest->sites.count ? &fault->manifest->sites.rows[number]
                                                 : fault->site;
}

static void add_field(struct text *out, const char *field, const struct fault *fault,
                      struct subject *subject)
{
    const struct site *site = fault->site;
    const uint64_t values[] = {fault->record->where, fault->record->extent, fault->record->base};
    const struct {
        const char *name, *text;
    } texts[] = {{"operation}", site->operation},
                 {"operand}", site->operand},
                 {"type}", site->type},
                 {"other}", other_site(fault)->operation},
                 {"object}", text_string(&subject->name)}};
    subject->is_named |= starts_with(field, "object}");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (starts_with(field, texts[i].name))
            text_add(out, texts[i].text);
    if (starts_with(field, "line}"))
        text_format(out, "%u", site->place.line);
    else if (starts_with(field, "lane}"))
        text_format(out, "%u", fault->record->object);
    else if (starts_with(field, "rounded}"))
        add_rounded(out, values[0], site->value_types[0], site->detail);
    else if (*field >= '0' && *field <= '2')
        add_value(out, values[*field - '0'], site->value_types[*field - '0']);
}

/* The result lasts until `out` is used again. */
static const char *filled(struct text *out, const char *template, const struct fault *fault,
                          struct subject *subject)
{
    text_free(out);
    for (const char *open, *close; (open = strchr(template, '{')) && (close = strchr(open, '}'));
         template = close + 1) {
        text_add_bytes(out, template, (size_t)(open - template));
        add_field(out, open + 1, fault, subject);
    }
    text_add(out, template);
    return text_string(out);
}

json_t *describe_by_template(const struct fault *fault, struct subject *subject)
{
    const struct fault_message *message = fault->message;
    SCOPED struct text text = {0};
    subject->is_named = false;
    json_t *finding = kernel_finding(fault, "%s", filled(&text, message->text, fault, subject));
    add_site_source(finding, fault->site, "%s", filled(&text, message->label, fault, subject));
    if (*message->other_label)
        add_site_source(finding, other_site(fault), "%s",
                        filled(&text, message->other_label, fault, subject));
    if (*message->hint)
        finding_set(finding, "hint", "%s", filled(&text, message->hint, fault, subject));
    return finding;
}
