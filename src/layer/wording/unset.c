/* Uses of values that nothing has written. */
#include "layer/shadows/init_copies.h"
#include "layer/wording/checks.h"

json_t *places_of_unset_copy(const struct fault *fault)
{
    json_t *holder = json_pack("{s[]}", "source");
    const struct site *store = fault->site, *read = other_site(fault);
    add_site_source(holder, store, "kernel `%s` copied an unset value here", fault->kernel);
    if (read->place.line != store->place.line || read->place.column != store->place.column)
        add_site_source(holder, read, "which it had read here");
    return holder;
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
    const struct faulty_argument *argument = &fault->argument;
    add_unset_copy(finding,
                   argument->allocation ? init_slice_of_svm(argument->allocation).state
                                        : init_slice_of(argument->memory).state,
                   argument->read);
    return finding;
}
