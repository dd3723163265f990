#include "layer/wording/checks.h"

const char *verb_of(const struct fault *fault)
{
    const unsigned mode = fault->site->mode;
    if (mode == (CLSAN_READ | CLSAN_WRITE))
        return "updates";
    return mode == CLSAN_READ ? "reads" : "writes";
}

json_t *kernel_finding(const struct fault *fault, const char *format, ...)
{
    SCOPED struct text rest = {0};
    TEXT_ADD_ARGUMENTS(&rest, format);
    return finding_new(fault->message->kind, fault->message->severity, "kernel `%s` %s",
                       fault->kernel, text_string(&rest));
}

void add_site_source(json_t *finding, const struct site *site, const char *format, ...)
{
    SCOPED struct text label = {0};
    json_auto_t *place = place_json(&site->place);
    TEXT_ADD_ARGUMENTS(&label, format);
    finding_add_source(finding, place, "%s", text_string(&label));
}

/* The twin folds the ids with their offsets, which are taken off again here. */
void unfold_item(const struct range *range, size_t item, size_t ids[3])
{
    const size_t *size = range->global, *offset = range->offset;
    size_t rest = item - (offset[0] + size[0] * (offset[1] + size[1] * offset[2]));
    for (int i = 0; i < 3; i++) {
        ids[i] = offset[i] + (size[i] ? rest % size[i] : 0);
        rest /= size[i] ? size[i] : 1;
    }
}

void add_ids(struct text *out, const struct range *range, size_t item)
{
    size_t ids[3];
    unfold_item(range, item, ids);
    text_format(out, "%s%zu", range->dimensions > 1 ? "(" : "", ids[0]);
    for (size_t i = 1; i < range->dimensions && i < 3; i++)
        text_format(out, ", %zu", ids[i]);
    text_add(out, range->dimensions > 1 ? ")" : "");
}

void name_item(json_t *finding, const struct range *range, size_t item)
{
    SCOPED struct text text = {0};
    add_ids(&text, range, item);
    text_add(&text, " of ");
    add_sizes(&text, range->global, range->dimensions);
    finding_set(finding, "item", "work-item %s", text_string(&text));
}

bool identify_fault(struct fault *fault)
{
    const struct manifest *manifest = fault->manifest;
    const uint32_t key = fault->record->key - 1;
    if (key >> CLSAN_FAULT_BITS >= manifest->sites.count)
        return false;
    fault->site = &manifest->sites.rows[key >> CLSAN_FAULT_BITS];
    const uint32_t own = key % (1U << CLSAN_FAULT_BITS);
    if (own >= fault->site->message_count)
        return false;
    fault->message = &manifest->messages.rows[fault->site->messages + own];
    if (is_race(fault))
        judge_hand_off(fault);
    return true;
}

/* NULL for a fault that is no finding of its own. */
static wording *wording_named(const char *name)
{
    static const struct {
        const char *name;
        wording *describe;
    } wordings[] = {{"", describe_by_template},        {"outside", describe_outside},
                    {"index", describe_index},         {"misaligned", describe_misaligned},
                    {"forbidden", describe_forbidden}, {"coordinate", describe_coordinate},
                    {"pixels", describe_pixels},       {"race", describe_race},
                    {"unset", describe_unset}};
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (strcmp(wordings[i].name, name) == 0)
            return wordings[i].describe;
    return NULL;
}

json_t *describe_fault(const struct fault *fault)
{
    wording *describe = wording_named(fault->message->wording);
    struct subject subject = subject_of(fault);
    json_t *finding = describe ? describe(fault, &subject) : NULL;
    if (finding) {
        if (subject.is_named)
            introduce(finding, fault, &subject);
        name_item(finding, fault->range, fault->record->item);
        add_map(finding, fault, &subject);
        finding_set(finding, "kernel", "%s", fault->kernel);
        finding_set(finding, "key", "%s %s", fault->message->key, verb_of(fault));
    }
    text_free(&subject.name);
    return finding;
}
