/* clsan-rewrite: reads one request from standard input and writes its reply to standard output.
 * See protocol/rewriting.h. */
#include "base/files.h"
#include "os/process.h"
#include "os/thread.h"
#include "rewrite/checks/passes.h"
#include "rewrite/emit/units.h"
#include "rewrite/lint/lint.h"
#include "rewrite/lower/lower.h"
#include "rewrite/preprocess/preprocess.h"
#include "rewrite/survey/survey.h"

/* Clang and the passes recurse as deep as the source nests. */
enum { STACK_BYTES = 1 << 30 };

static void rewrite(const char *wanted, struct span units, struct text *reply)
{
    struct twin *twin = lower_program(program_open(units, wanted));
    run_passes(twin);
    write_twin(twin, reply);
}

static void answer(void)
{
    struct text input = {0}, reply = {0};
    if (!read_all(OS_INPUT, MESSAGE_LIMIT, &input))
        give_up("the rewriter could not read its request");
    struct span request = arena_keep(&input);
    const char *verb = fields_next(&request).bytes;
    const struct span first = fields_next(&request), second = fields_next(&request);
    fields_add_string(&reply, "ok");
    if (strcmp(verb, "preprocess") == 0)
        fields_add(&reply, preprocess(first, second, (struct span){"", 0}));
    else if (strcmp(verb, "amend") == 0)
        fields_add(&reply,
                   preprocess(first, field_at(second, UNIT_ORDER), field_at(second, UNIT_FILES)));
    else if (strcmp(verb, "assumed") == 0)
        fields_add(&reply, names_assumed(first, field_at(second, UNIT_ORDER),
                                         field_at(second, UNIT_FILES)));
    else if (strcmp(verb, "questions") == 0)
        write_questions(second, first.bytes, &reply);
    else if (strcmp(verb, "rewrite") == 0)
        rewrite(first.bytes, second, &reply);
    else if (strcmp(verb, "survey") == 0)
        write_survey(first, second, &reply);
    else if (strcmp(verb, "lint") == 0)
        fields_add(&reply, lint(first, second));
    else if (strcmp(verb, "layout") == 0)
        fields_add(&reply, describe_layouts(first.bytes, second));
    else
        give_up("the rewriter does not know the request");
    if (strcmp(verb, "amend") == 0)
        fields_add(&reply, files_looked_for());
    os_exit_at_once(!write_all(OS_OUTPUT, arena_keep(&reply)));
}

int main(void)
{
    os_run_on_stack(answer, STACK_BYTES);
    give_up("the rewriter could not start a thread");
}
