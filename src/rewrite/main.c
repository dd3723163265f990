/* clsan-rewrite: reads one request from standard input and writes its reply to standard output.
 * See protocol/rewriting.h. */
#include "base/files.h"
#include "protocol/rewriting.h"
#include "rewrite/emit/source.h"
#include "rewrite/front/preprocess.h"
#include "rewrite/lint/lint.h"
#include "rewrite/survey/survey.h"
#include "rewrite/tree/program.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Clang and the passes recurse as deep as the source nests. */
enum { STACK_BYTES = 1 << 30 };

static void *answer(void *unused)
{
    struct text input = {0}, reply = {0};
    if (!read_all(STDIN_FILENO, MESSAGE_LIMIT, &input))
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
    else if (strcmp(verb, "rewrite") == 0)
        write_twin(program_open(second, first.bytes), &reply);
    else if (strcmp(verb, "survey") == 0)
        write_survey(first, second, &reply);
    else if (strcmp(verb, "lint") == 0)
        fields_add(&reply, lint(first, second));
    else if (strcmp(verb, "layout") == 0)
        fields_add(&reply, describe_layouts(first.bytes, second));
    else
        give_up("the rewriter does not know the request");
    _exit(!write_all(STDOUT_FILENO, arena_keep(&reply)));
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    /* Else libclang parses on a thread of its own, with a small stack. */
    setenv("LIBCLANG_NOTHREADS", "1", 1);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, answer, NULL) == 0)
        pthread_join(thread, NULL);
    give_up("the rewriter could not start a thread");
}
