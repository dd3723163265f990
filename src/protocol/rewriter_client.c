#include "protocol/rewriter_client.h"

#include "base/files.h"
#include "base/store.h"
#include "os/channel.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"

/* Else libclang parses on a thread of its own, with a small stack. On Windows it reads its
 * variables as it is loaded, so the rewriter cannot set this itself. */
const char *const rewriter_variables[] = {"LIBCLANG_NOTHREADS=1", NULL};

static void through_channel(struct span request, struct text *answer)
{
    const int stream =
        os_request(session_folder(), REWRITER_CHANNEL, request.bytes, request.length);
    if (stream >= 0)
        read_all(stream, MESSAGE_LIMIT, answer);
    os_close(stream);
}

void (*rewriter_transport)(struct span request, struct text *answer) = through_channel;

/* Whether a rewriter that was stopped did not leave half of a field. */
static bool is_whole(struct span list)
{
    struct span field;
    while (fields_take(&list, &field))
        continue;
    return !list.length;
}

bool ask_rewriter(const char *verb, struct span first, struct span second, bool is_pure,
                  struct text *reply, struct text *refusal)
{
    SCOPED struct text request = {0}, answer = {0};
    fields_add_string(&request, verb);
    fields_add(&request, first);
    fields_add(&request, second);
    fields_add_string(&request, session->stamp);
    const bool was_stored = is_pure && store_get(session->cache, verb, span_of(&request), &answer);
    if (!was_stored && !request.failed)
        rewriter_transport(span_of(&request), &answer);
    struct span rest = span_of(&answer);
    const char *verdict = fields_next(&rest).bytes;
    const bool is_done = strcmp(verdict, "ok") == 0 && is_whole(rest);
    if (is_done)
        text_add_bytes(reply, rest.bytes, rest.length);
    else if (strcmp(verdict, "no") == 0)
        text_add(refusal, fields_next(&rest).bytes);
    else
        text_add(refusal, "the rewriter crashed or ran out of time");
    if (is_done && is_pure && !was_stored)
        store_put(session->cache, verb, span_of(&request), span_of(&answer));
    return is_done;
}
