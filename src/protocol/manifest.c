#include "protocol/manifest.h"

#include "base/json.h"

/* Where a table's rows and their count are in a manifest, and what a row is like. A table is sent
 * as two fields: its rows' numbers, and a list of their strings. */
struct table {
    size_t rows, count;
    size_t size, strings;
};

#define TABLE(rows, count, strings)                                     \
    {offsetof(struct manifest, rows), offsetof(struct manifest, count), \
     sizeof *((struct manifest *)0)->rows, strings}
#define OWN_TABLE(name, strings) TABLE(name.rows, name.count, strings)

static const struct table tables[] = {OWN_TABLE(kernels, 1),
                                      OWN_TABLE(parameters, 2),
                                      OWN_TABLE(argument_members, 1),
                                      OWN_TABLE(unread, 0),
                                      OWN_TABLE(numbers, 0),
                                      OWN_TABLE(variables, 2),
                                      OWN_TABLE(parts, 1),
                                      OWN_TABLE(shadowed, 0),
                                      OWN_TABLE(gaps, 1),
                                      OWN_TABLE(barriers, 0),
                                      OWN_TABLE(sites, 8),
                                      OWN_TABLE(messages, 7),
                                      OWN_TABLE(types, 1),
                                      OWN_TABLE(members, 1),
                                      OWN_TABLE(functions, 6),
                                      OWN_TABLE(objects, 1),
                                      OWN_TABLE(points, 5),
                                      OWN_TABLE(nodes, 2),
                                      TABLE(problem.terms, problem.term_count, 0),
                                      TABLE(problem.claims, problem.claim_count, 0),
                                      TABLE(problem.touches, problem.touch_count, 0),
                                      TABLE(problem.cases, problem.case_count, 0)};

static char *rows_of(const struct manifest *manifest, const struct table *table)
{
    char *rows;
    memcpy((void *)&rows, (const char *)manifest + table->rows, sizeof rows);
    return rows;
}

static void write_table(const struct manifest *manifest, const struct table *table,
                        struct text *reply)
{
    const size_t count = *(const size_t *)((const char *)manifest + table->count);
    const size_t skipped = table->strings * sizeof(char *);
    SCOPED struct text numbers = {0}, strings = {0};
    for (size_t i = 0; i < count; i++) {
        const char *row = rows_of(manifest, table) + i * table->size;
        for (size_t k = 0; k < table->strings; k++) {
            const char *string = ((const char *const *)row)[k];
            fields_add_string(&strings, string ? string : "");
        }
        text_add_bytes(&numbers, row + skipped, table->size - skipped);
    }
    fields_add(reply, span_of(&numbers));
    fields_add(reply, span_of(&strings));
    reply->failed |= numbers.failed || strings.failed;
}

void manifest_write(const struct manifest *manifest, struct text *reply)
{
    fields_add(reply, (struct span){(const char *)&manifest->facts, sizeof manifest->facts});
    fields_add(reply, manifest->texts);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        write_table(manifest, &tables[i], reply);
}

static bool read_table(struct manifest *manifest, const struct table *table, struct span *reply)
{
    const size_t skipped = table->strings * sizeof(char *), size = table->size - skipped;
    struct span numbers, strings;
    struct text rows = {0};
    bool is_whole = fields_take(reply, &numbers) && fields_take(reply, &strings);
    while (is_whole && (numbers.length || strings.length)) {
        struct span string;
        for (size_t k = 0; k < table->strings; k++) {
            is_whole &= fields_take(&strings, &string);
            text_add_bytes(&rows, (const void *)&string.bytes, sizeof string.bytes);
        }
        if ((is_whole &= numbers.length >= size && (size || !numbers.length))) {
            text_add_bytes(&rows, numbers.bytes, size);
            numbers = (struct span){numbers.bytes + size, numbers.length - size};
        }
    }
    memcpy((char *)manifest + table->rows, (const void *)&rows.bytes, sizeof rows.bytes);
    *(size_t *)((char *)manifest + table->count) = table->size ? rows.length / table->size : 0;
    return is_whole && !rows.failed;
}

bool manifest_read(struct manifest *manifest, struct span reply)
{
    const struct span facts = fields_next(&reply);
    *manifest = (struct manifest){.texts = fields_next(&reply)};
    bool is_whole = facts.length == sizeof manifest->facts;
    if (is_whole)
        memcpy(&manifest->facts, facts.bytes, facts.length);
    for (size_t i = 0; is_whole && i < COUNT_OF(tables); i++)
        is_whole = read_table(manifest, &tables[i], &reply);
    if (!is_whole)
        manifest_free(manifest);
    return is_whole;
}

void manifest_free(struct manifest *manifest)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        free(rows_of(manifest, &tables[i]));
    *manifest = (struct manifest){0};
}

const struct signature *manifest_kernel(const struct manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->kernels.count; i++)
        if (strcmp(manifest->kernels.rows[i].name, name) == 0)
            return &manifest->kernels.rows[i];
    return NULL;
}

const struct parameter *manifest_parameter(const struct manifest *manifest,
                                           const struct signature *kernel, size_t index)
{
    return kernel && index < kernel->count ? &manifest->parameters.rows[kernel->first + index]
                                           : NULL;
}

json_t *place_json(const struct source_place *place)
{
    return json_pack("{so si si so so so}", "file", json_textf("%s", place->file), "line",
                     place->line, "column", place->column, "before",
                     json_textf("%s", place->before), "marked", json_textf("%s", place->marked),
                     "after", json_textf("%s", place->after));
}

const char *space_word(enum space space)
{
    static const char *const words[] = {"private", "global", "constant", "local", "generic"};
    return words[space];
}
