#include "rewrite/emit/twin.h"

#include "base/json.h"
#include "device/records.h"
#include "rewrite/front/locate.h"

#include <string.h>

enum { LONGEST_SHOWN = 60 };

unsigned add_site(struct twin *twin, struct unit *unit, const struct node *node, json_t *facts)
{
    struct text text = {0};
    locate(unit, node->first, node->last, facts);
    text_add_json(&text, facts, JSON_COMPACT);
    fields_add(&twin->sites, span_of(&text));
    twin->sites.failed |= text.failed;
    text_free(&text);
    json_decref(facts);
    return twin->site_count++;
}

void add_gap(struct twin *twin, struct unit *unit, const struct node *node, const char *reason)
{
    const unsigned site = add_site(twin, unit, node, json_object());
    json_array_append_new(twin->gaps,
                          json_pack("{si so}", "site", site, "reason", json_textf("%s", reason)));
}

json_t *shown_text(const struct unit *unit, const struct node *node)
{
    struct text text = {0};
    for (int i = node->first; i <= node->last && text.length <= LONGEST_SHOWN; i++) {
        const struct token *token = &unit->tokens.at[i];
        if (i > node->first && token[-1].bytes + token[-1].length != token->bytes)
            text_add(&text, " ");
        text_add_bytes(&text, token->bytes, token->length);
    }
    const char *whole = arena_keep(&text).bytes;
    return json_textf("%.*s%s", LONGEST_SHOWN, whole, strlen(whole) > LONGEST_SHOWN ? "..." : "");
}

/* The number of `key` in `table`. `count` is the next that is free, and moves on if it is taken. */
static unsigned number_of(struct map *table, const void *key, size_t length, unsigned *count)
{
    void **slot = map_slot(table, key, length);
    if (!*slot) {
        *slot = NEW(unsigned);
        *(unsigned *)*slot = (*count)++;
    }
    return *(unsigned *)*slot;
}

unsigned object_number(struct twin *twin, const struct unit *unit, const struct node *node)
{
    const struct variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
    const void *key = variable ? (const void *)variable : node;
    unsigned count = (unsigned)json_array_size(twin->variables);
    const unsigned index = number_of(&twin->numbers, (const void *)&key, sizeof key, &count);
    if (count > json_array_size(twin->variables)) {
        const struct unit *home = variable ? variable->unit : unit;
        const int token = variable ? variable->token : node->first;
        json_t *facts = json_pack("{so ss}", "name", shown_text(unit, node), "space",
                                  space_name(node->type->space) + strlen("__"));
        if (token >= 0)
            json_object_set_new(facts, "declared",
                                json_textf("%s:%d", file_of_token(home, token),
                                           home->lines[home->tokens.at[token].line].line));
        json_array_append_new(twin->variables, facts);
    }
    if (twin->first_variable + index > CLSAN_OBJECT_MASK)
        give_up("it takes the address of more than %u objects", CLSAN_OBJECT_MASK);
    return twin->first_variable + index;
}

unsigned part_number(struct twin *twin, const struct unit *unit, const struct node *array)
{
    json_t *name = shown_text(unit, array);
    const char *key = arena_format("part named %s", json_string_value(name));
    unsigned count = (unsigned)json_array_size(twin->parts);
    const unsigned index = number_of(&twin->numbers, key, strlen(key), &count);
    if (count > json_array_size(twin->parts))
        json_array_append(twin->parts, name);
    json_decref(name);
    if (index >= CLSAN_OBJECT_MASK)
        give_up("it takes the address of more than %u arrays in structs", CLSAN_OBJECT_MASK);
    return index + 1;
}

unsigned known_slot(struct twin *twin, unsigned object, enum space space)
{
    const unsigned key[] = {object, space};
    return number_of(&twin->known_slots, key, sizeof key, &twin->known_count);
}

void need_helper(struct twin *twin, const char *definition)
{
    void **slot = map_slot(&twin->defined, definition, strlen(definition));
    if (!*slot)
        text_format(&twin->helpers, "%s\n", definition);
    *slot = twin;
}

unsigned statement_number(struct twin *twin, const struct node *statement)
{
    return number_of(&twin->statements, (const void *)&statement, sizeof(void *),
                     &twin->statement_count);
}

void note_opaque(struct twin *twin, uint64_t targets)
{
    for (int i = 0; i < CLSAN_REGIONS; i++)
        twin->targets[i].is_opaque |= targets >> i & 1;
}
