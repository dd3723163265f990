#include "layer/twins/remarks.h"

#include "layer/twins/units.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"

json_t *remarks_on(struct program *program, cl_device_id device, const char *topics,
                   struct text *refusal)
{
    const struct device_context on = {program->context, device};
    struct build_inputs inputs = program_inputs(program, device);
    struct text question = {0}, reply = {0};
    text_add(refusal, text_string(&inputs.refusal));
    fields_add_string(&question, topics);
    if (!refusal->length && complete_units(on, &inputs.units, refusal)) {
        while (amend_units(on, &inputs.units))
            continue;
        ask_rewriter("lint", span_of(&question), field_at(span_of(&inputs.units), 0), true, &reply,
                     refusal);
    }
    json_t *remarks = json_loads(field_at(span_of(&reply), 0).bytes, JSON_ALLOW_NUL, NULL);
    build_inputs_free(&inputs);
    text_free(&question);
    text_free(&reply);
    return remarks;
}
