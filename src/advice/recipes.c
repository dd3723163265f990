#include "advice/recipes.h"

#include "advice/causes.h"
#include "base/store.h"
#include "protocol/rewriting.h"
#include "protocol/session.h"
#include "report/words.h"
#include "supervise/parts.h"

#include <string.h>

static struct text kept; /* fields: a key and its recipe, in turn */

static struct span recipe_named(const char *key)
{
    for (struct span list = span_of(&kept), name; fields_take(&list, &name);) {
        const struct span recipe = fields_next(&list);
        if (strcmp(name.bytes, key) == 0)
            return recipe;
    }
    return (struct span){"", 0};
}

static void add_text(json_t *texts, struct span text)
{
    json_t *clean = json_text(without_byte_order_mark(text));
    json_object_set_new(texts, json_string_value(clean), json_true());
    json_decref(clean);
}

void keep_recipe(const char *key, json_t *texts)
{
    struct text recipe = {0};
    if (!recipe_named(key).length &&
        store_get(session->cache, RECIPE_SHELF, (struct span){key, strlen(key)}, &recipe)) {
        fields_add_string(&kept, key);
        fields_add(&kept, span_of(&recipe));
    }
    struct span units = field_at(span_of(&recipe), 1);
    for (struct span unit;
         session->settings.reporting.draws_pictures && fields_take(&units, &unit);) {
        add_text(texts, field_at(field_at(unit, UNIT_ORDER), ORDER_SOURCE));
        for (struct span files = field_at(unit, UNIT_FILES), name; fields_take(&files, &name);)
            add_text(texts, fields_next(&files));
    }
    text_free(&recipe);
}

/* Appends the fields that follow "ok". */
static bool ask(const char *verb, struct span first, struct span second, struct text *reply)
{
    struct text request = {0}, answer = {0};
    fields_add_string(&request, verb);
    fields_add(&request, first);
    fields_add(&request, second);
    run_part((const char *const[]){REWRITER_FILE, NULL}, span_of(&request), &answer);
    struct span rest = span_of(&answer);
    const bool is_done = strcmp(fields_next(&rest).bytes, "ok") == 0;
    text_add_bytes(reply, rest.bytes, is_done ? rest.length : 0);
    text_free(&request);
    text_free(&answer);
    return is_done;
}

json_t *survey_launch(const json_t *launch)
{
    const struct span recipe =
        recipe_named(string_at(launch, json_object_get(launch, "recipe") ? "recipe" : "sources"));
    struct text units = {0}, facts = {0}, reply = {0};
    bool is_ready = field_at(recipe, 1).length;
    for (struct span list = field_at(recipe, 1), unit; is_ready && fields_take(&list, &unit);) {
        if (field_at(unit, UNIT_MACROS).length)
            fields_add(&units, unit);
        else
            is_ready = ask("preprocess", field_at(recipe, 0), field_at(unit, UNIT_ORDER), &units);
    }
    text_add_json(&facts, launch, JSON_COMPACT);
    if (is_ready)
        ask("survey", span_of(&facts), span_of(&units), &reply);
    const struct span answer = field_at(span_of(&reply), 0);
    json_t *survey = json_loadb(answer.bytes, answer.length, JSON_ALLOW_NUL, NULL);
    text_free(&units);
    text_free(&facts);
    text_free(&reply);
    return survey;
}
