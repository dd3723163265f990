#include "advice/sources.h"

#include "advice/causes.h"
#include "base/store.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"

#include "supervise/parts.h"

enum { SOURCES_MACROS, SOURCES_UNITS };

static struct text sources_of(const struct activity *launch)
{
    struct text sources = {0};
    store_get(session->cache, SOURCES_CATEGORY,
              (struct span){launch->sources, strlen(launch->sources)}, &sources);
    return sources;
}

void add_timed_sources(struct report *report)
{
    SCOPED struct text done = {0};
    EACH_ACTIVITY (launch, &report->times) {
        if (!*launch->sources || word_in(launch->sources, text_string(&done)))
            continue;
        text_format(&done, "%s ", launch->sources);
        SCOPED struct text sources = sources_of(launch);
        for (struct span units = field_at(span_of(&sources), SOURCES_UNITS), unit;
             fields_take(&units, &unit);) {
            add_to_set(report->texts, field_at(field_at(unit, UNIT_ORDER), ORDER_SOURCE));
            for (struct span files = field_at(unit, UNIT_FILES), name; fields_take(&files, &name);)
                add_to_set(report->texts, fields_next(&files));
        }
    }
}

/* Nothing answers the session's channel once the program has ended. */
static void run_rewriter(struct span request, struct text *answer)
{
    const struct path rewriter = part_path(REWRITER_FILE);
    run_part((const char *const[]){rewriter.bytes, NULL}, request, answer);
}

json_t *survey_launch(const struct activity *launch)
{
    SCOPED struct text sources = sources_of(launch), units = {0}, facts = {0}, reply = {0},
                       refusal = {0};
    struct span given = field_at(span_of(&sources), SOURCES_UNITS);
    bool is_ready = given.length;
    rewriter_transport = run_rewriter;
    for (struct span unit; is_ready && fields_take(&given, &unit);) {
        if (field_at(unit, UNIT_MACROS).length)
            fields_add(&units, unit);
        else
            is_ready = ask_rewriter("preprocess", field_at(span_of(&sources), SOURCES_MACROS),
                                    field_at(unit, UNIT_ORDER), false, &units, &refusal);
    }
    text_add_json(&facts, launch->description, JSON_COMPACT);
    if (is_ready)
        ask_rewriter("survey", span_of(&facts), span_of(&units), false, &reply, &refusal);
    const struct span answer = field_at(span_of(&reply), 0);
    return json_loadb(answer.bytes, answer.length, JSON_ALLOW_NUL, NULL);
}
