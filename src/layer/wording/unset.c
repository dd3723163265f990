/* Uses of values that nothing has written. */
#include "layer/wording/checks.h"

static const char *cure_for(enum space space)
{
    if (space == SPACE_PRIVATE)
        return "give it a value where it is declared, or on every path that leads here";
    if (space == SPACE_LOCAL)
        return "local memory starts as garbage in each group; write it, and put a barrier before "
               "it is read";
    return "a new buffer is not zero; fill it with clEnqueueFillBuffer, or write it before it is "
           "read";
}

json_t *describe_unset(const struct fault *fault, struct subject *subject)
{
    const uint64_t unset = fault->record->extent;
    const struct site *read = fault->site, *use = other_site(fault);
    /* In each of these cases a write may be missing from the shadows. */
    if (fault->buffer->lost_count || fault->buffer->has_faulty_local_write || fault->buffer->stop)
        return NULL;
    json_t *finding = kernel_finding(fault, "uses a value from %s that nothing has written",
                                     text_string(&subject->name));
    const bool is_one_place = read->place.line == use->place.line &&
                              read->place.column == use->place.column &&
                              strcmp(read->operand, use->operand) == 0;
    if (!is_one_place)
        add_site_source(finding, read, "unset here");
    if (unset && (unsigned)__builtin_popcountll(unset) < use->lanes)
        add_site_source(finding, use, "it is in lane %d, and %s here", __builtin_ctzll(unset),
                        use->operation);
    else
        add_site_source(finding, use, is_one_place ? "unset, and it %s" : "it %s here",
                        use->operation);
    finding_set(finding, "hint", "%s",
                fault->argument.facts.axes ? "a new image is not black; fill it with "
                                             "clEnqueueFillImage, or write it before it is read"
                                           : cure_for(subject->space));
    return finding;
}
