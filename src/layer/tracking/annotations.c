/* Gives include/clsan.h the function that it asks for, and holds the host's commands to the sizes
 * of pools' blocks. */
#include "layer/call/call.h"
#include "layer/call/findings.h"
#include "layer/shadows/annotate.h"

static void give_annotator(struct call *call,
                           const struct clGetExtensionFunctionAddressForPlatform_args *args)
{
    if (args->func_name && strcmp(args->func_name, CLSAN_ANNOTATE_NAME) == 0)
        call->result = (void *)annotate;
}

static bool is_whole_buffer(const struct side *side)
{
    return side->kind == SIDE_BUFFER && side->memory && !side->box.start &&
           box_end(&side->box) == side->memory->facts.size;
}

/* A program that asks the driver for a block's size is told the buffer's, and does no harm with
 * that. PyOpenCL does so for a copy that is given no size. */
static void check_block(struct call *call, const struct side *side, const char *role)
{
    const struct transfer *transfer = call_transfer(call);
    const struct memory_facts *facts = side->memory ? &side->memory->facts : NULL;
    const bool is_whole = is_whole_buffer(&transfer->from) || is_whole_buffer(&transfer->to);
    if (!facts || !facts->annotations.pool || !side->box.width ||
        box_end(&side->box) <= usable_size(facts) || (is_whole && transfer->kind == TRANSFER_COPY))
        return;
    json_t *finding =
        finding_new("out-of-bounds", is_whole ? SEVERITY_WARNING : SEVERITY_ERROR,
                    "%s reaches byte %zu of its %s, a pool's block of %zu", call->function->name,
                    box_end(&side->box) - 1, role, usable_size(facts));
    finding_set(finding, "hint", "the driver accepts it only since the pool's buffer has %zu bytes",
                facts->size);
    introduce_block(finding, role, &facts->annotations);
    send_at_call(finding, NULL);
}

static void check_blocks(struct call *call)
{
    check_block(call, &call_transfer(call)->from, "source");
    check_block(call, &call_transfer(call)->to, "destination");
}

void observe_annotations(void)
{
    AFTER(clGetExtensionFunctionAddressForPlatform, give_annotator);
    if (session->settings.checks & GROUP_BOUNDS)
        HOOK_EACH(PHASE_SUCCESS, function->transfer && function->transfer != TRANSFER_UNMAP,
                  check_blocks);
}
