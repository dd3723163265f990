/* A finding as it travels from the layer to the command: one JSON object.
 *
 *   kind, severity, count, message, hint, kernel    as in the report
 *   key        with the kind, the kernel and the first place, says which findings are the same
 *   source     [{file, line, column, before, marked, after, label}]: the line, split at the fault
 *   stack      [{module, offset}]: return addresses, innermost first
 *              and then Python's frames, if any, as [{file, function, line}]
 *   scope, origin    those of the stack: see protocol/python.h
 *   kernel_stack  [{function, file, line, is_macro}]: the kernel's own, innermost first, where a
 *              macro is a frame too. It becomes the report's "stack"
 *   values     [{name, value}]: the variables that the faulty expression depends on, as strings
 *   launch     {number, global, local, offset, arguments}, as in the report
 *   occurrence, rerun  how to get those two: see layer/tracing/marks.h and reruns.h
 *   fold_key   findings of one kernel, kind and severity that agree in it have one cause
 *   also       the first few of the `also_count` places with that cause whose findings follow,
 *              since this one is printed before they come
 *   item       the work-item, in words
 *   notes      [{text, stack}]: each is shown as its text, followed by the stack's first line
 *   retry_key  it is only a note if the program tries again with success: see protocol/messages.h
 *   repeat_key its repeats are counted under this number: see protocol/repeats.h
 *   verb       what happened at `stack`, such as "launched"; without it, `stack` is the place
 *
 * Every function takes NULL for a finding, so that running out of memory needs no handling. */
#pragma once
#include "base/json.h"
#include "finding/kinds.h"
#include "os/stack.h"

enum { MOST_ALSO = 5 };

json_t *finding_new(const char *kind, enum severity severity, const char *format, ...)
    PRINTF_LIKE(3);

/* Sets a member that is text. */
void finding_set(json_t *finding, const char *member, const char *format, ...) PRINTF_LIKE(3);

/* A "stack", less the frames of clsan and of the loader. It gets lines only if it is reported. */
json_t *stack_json(const struct stack *stack);

void finding_set_stack(json_t *finding, const struct stack *stack);

/* `stack` may be NULL. */
void finding_add_note(json_t *finding, const struct stack *stack, const char *format, ...)
    PRINTF_LIKE(3);

/* Adds the place of a site, with a few words to put under it. */
void finding_add_source(json_t *finding, const json_t *site, const char *format, ...)
    PRINTF_LIKE(3);
