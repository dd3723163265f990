#include "rewrite/emit/functions.h"

#include "device/records.h"
#include "finding/kinds.h"
#include "rewrite/analysis/provenance.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/fast_lane.h"
#include "rewrite/emit/headers.h"
#include "rewrite/emit/lockstep.h"
#include "rewrite/emit/pointers.h"
#include "rewrite/emit/shadow.h"

static void begin_launch(struct frame *frame)
{
    struct text steps = {0};
    unsigned word = 0;
    add_code(&frame->declarations, "struct $context $context;\n@CONTEXT = &$context;\n");
    add_step(&steps, "$begin($here, $slab + $words.word[sizeof $words / sizeof(ulong) - 1])");
    add_code(&frame->declarations, "#if @TRAILS\nstruct $watcher $watcher;\n#endif\n");
    add_step(&steps, "@BEGIN_SHADOWS");
    if (frame->twin->has_lockstep) {
        add_code(&frame->declarations, "__local uint $votes[4];\n");
        add_step(&steps, "$begin_votes($here, (__local uint *)@HIDDEN($votes))");
    }
    if (frame->twin->program->lost_spaces) {
        add_code(&frame->declarations, "struct $known $known[@KNOWN_COUNT];\n");
        add_step(&steps, "$know_nothing($here, $known)");
    }
    LIST_EACH (const struct variable, parameter, frame->function->parameters) {
        if (!is_tracked(parameter->type))
            continue;
        const unsigned object = CLSAN_FIRST_ARGUMENT + (unsigned)parameter_index;
        const struct pointer start = {parameter->name, shadow_of(frame, parameter), false};
        const struct type *element = parameter->type->element;
        add_step(&steps, "$set_argument(%s, %s, $words.word[%u], %lld, %u)", start.origin,
                 element ? code("@ADDRESS(%s)", start.text) : "0", word++,
                 element ? element->align : 1, object);
        if (element)
            add_step(&steps, "$shade($here, %s, %zu)", start.origin,
                     frame->twin->program->shared.count + word - 1);
        if (may_have_bitmap(parameter))
            add_code(&steps, "\n#if @UNSETS & %#lxul\n(%s)->bitmap = $bitmap%zu,\n#endif\n",
                     argument_target(parameter_index), start.origin, parameter_index);
        if (element)
            make_known(frame, &steps, object, element->space, start);
    }
    text_format(&frame->prologue, "%s;\n", sequence(&steps, "(void)0"));
}

static void begin_call(struct frame *frame)
{
    LIST_EACH (struct variable, parameter, frame->function->parameters) {
        if (has_shadow(parameter)) {
            const char *shadow = shadow_of(frame, parameter);
            add_code(&frame->prologue, "$copy(%s, $given%zu);\n", shadow, parameter_index);
        } else if (parameter->taint) {
            const char *step = marking(frame, parameter, code("$given%zu", parameter_index));
            text_format(&frame->prologue, "%s;\n", step);
        }
    }
}

/* Pragmas about floating point must come first in a body, and those that enable a type must come
 * before the temporaries of that type. A loop's hint must stay with its loop. */
static int after_leading_pragmas(struct tokens tokens, int at)
{
    for (; tokens.at[at].kind == TOKEN_DIRECTIVE; at++) {
        const struct tokens words = directive_tokens(&tokens.at[at]);
        if (words.count < 3 ||
            (!token_in(&words.at[1], "OPENCL STDC float_control") && !token_is(&words.at[2], "fp")))
            break;
    }
    return at;
}

void emit_body(struct twin *twin, struct function *function, bool is_launched, struct text *out)
{
    struct frame frame = {.twin = twin,
                          .function = function,
                          .unit = function->definition->unit,
                          .is_launched = is_launched};
    struct node rest = *function->body;
    struct text statements = {0};
    rest.first = after_leading_pragmas(frame.unit->tokens, rest.first + 1);
    if (is_launched)
        begin_launch(&frame);
    else
        begin_call(&frame);
    rest.last--;
    const char *ending =
        is_launched && twin->program->checks & GROUP_SYNC ? code("\n$finish($here);") : "";
    if (function->is_in_lockstep) {
        emit_in_lockstep(&frame, rest.first, &statements);
        text_add(&statements, ending);
    } else if (is_launched && twin->program->targets[SPACE_LOCAL] &&
               twin->program->checks & (GROUP_RACE | GROUP_UNINIT)) {
        emit_with_fast_lane(&frame, &rest, ending, &statements);
    } else {
        splice(&frame, &rest, &statements);
        text_add(&statements, ending);
    }
    text_add(&statements, "\n}");
    copy_tokens(frame.unit, function->body->first, rest.first, out);
    text_format(out, "\n%s%s", arena_keep(&frame.declarations).bytes,
                arena_keep(&frame.prologue).bytes);
    text_add(out, arena_keep(&statements).bytes);
}
