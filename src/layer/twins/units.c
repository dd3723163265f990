#include "layer/twins/units.h"

#include "base/files.h"
#include "base/store.h"
#include "layer/twins/macros.h"
#include "protocol/rewriter_client.h"
#include "protocol/rewriting.h"

#define UNITS "unit"

/* Licences and comments are full of "included". */
static bool may_include(const char *source, const char *options)
{
    for (const char *at = source; (at = strstr(at, "include"));)
        if (!isalpha((unsigned char)*(at += strlen("include"))))
            return true;
    return strstr(options, "include");
}

bool includes_files(struct span order)
{
    return may_include(field_at(order, ORDER_SOURCE).bytes, field_at(order, ORDER_OPTIONS).bytes);
}

static bool defines_any(const char *macros, struct span names)
{
    bool found = false;
    for (struct span name; !found && fields_take(&names, &name);) {
        SCOPED struct text line = text_new("\n%s=", name.bytes);
        found = strstr(macros, text_string(&line));
    }
    return found;
}

static bool are_files_unchanged(struct span lookups)
{
    for (struct span path; fields_take(&lookups, &path);) {
        SCOPED struct text file = {0};
        const struct span then = fields_next(&lookups);
        const uint64_t now =
            read_file(path.bytes, SOURCE_LIMIT, &file) ? checksum_of_header(span_of(&file)) : 0;
        if (then.length != sizeof now || memcmp(then.bytes, &now, sizeof now) != 0)
            return false;
    }
    return true;
}

/* Adds the unit to the list. An earlier answer stands if each place where the rewriter looked for a
 * header has what it had. */
static bool ask_to_amend(struct span macros, struct span unit, struct text *units,
                         struct text *refusal)
{
    SCOPED struct text key = text_new("%s", session->stamp), reply = {0};
    fields_add(&key, macros);
    fields_add(&key, unit);
    if (key.failed || !store_get(session->cache, UNITS, span_of(&key), &reply) ||
        !are_files_unchanged(field_at(span_of(&reply), 1))) {
        text_free(&reply);
        if (!ask_rewriter("amend", macros, unit, false, &reply, refusal))
            return false;
        if (!key.failed && !reply.failed)
            store_put(session->cache, UNITS, span_of(&key), span_of(&reply));
    }
    fields_add(units, field_at(span_of(&reply), 0));
    return true;
}

/* Adds `unit` to the list, preprocessed anew with the driver's macros among `names`. An #error or a
 * missing file may be in a branch that the driver does not take, so after a failure it is asked
 * about the names that were tested on the way. */
static bool preprocess_with(struct device_context on, struct span unit, struct text *names,
                            struct text *units, struct text *refusal)
{
    const struct span order = field_at(unit, UNIT_ORDER);
    const char *options = field_at(order, ORDER_OPTIONS).bytes;
    SCOPED struct text macros = {0};
    for (bool may_work = probe_macros(on, options, span_of(names), &macros, refusal); may_work;) {
        SCOPED struct text reply = {0}, ignored = {0};
        text_free(refusal);
        if (ask_to_amend(span_of(&macros), unit, units, refusal))
            return true;
        ask_rewriter("assumed", span_of(&macros), unit, !includes_files(order), &reply, &ignored);
        const struct span assumed = field_at(span_of(&reply), 0);
        text_add_bytes(names, assumed.bytes, assumed.length);
        text_free(&macros);
        may_work = assumed.length && probe_macros(on, options, span_of(names), &macros, &ignored) &&
                   defines_any(text_string(&macros), assumed);
    }
    return false;
}

/* Adds a unit to the list. */
static bool preprocess(struct device_context on, struct span order, struct text *units,
                       struct text *refusal)
{
    SCOPED struct text unit = {0}, names = {0};
    fields_add(&unit, order);
    return preprocess_with(on, span_of(&unit), &names, units, refusal);
}

struct build_inputs inputs_from_source(const struct program *program, cl_device_id device,
                                       const char *options, struct span headers)
{
    if (program->source.length > SOURCE_LIMIT)
        return (struct build_inputs){
            .refusal =
                text_new("its source is longer than the limit of %u MiB", SOURCE_LIMIT >> 20)};
    struct build_inputs inputs = {0};
    SCOPED struct text order = {0}, unit = {0};
    /* An order is a key in the cache, so it has no folder or name that makes no difference. A
     * capture is complete in itself. */
    const char *source = text_string(&program->source);
    char *folder OS_FREED =
        may_include(source, options) && !session->settings.traces ? os_working_folder() : NULL;
    const bool is_narrow = QUERY(cl_uint, clGetDeviceInfo, device, CL_DEVICE_ADDRESS_BITS) == 32;
    fields_add_string(&order, starts_with(source, "#line 1 \"") ? "" : text_string(&program->file));
    fields_add_string(&order, folder ? folder : "/");
    fields_add_string(&order, options);
    fields_add_string(&order, is_narrow ? "32" : "64");
    fields_add(&order, span_of(&program->source));
    fields_add(&order, headers);
    if (order.length && session->settings.checks & (GROUPS_ON_DEVICE | GROUP_API) &&
        includes_files(span_of(&order))) {
        preprocess((struct device_context){program->context, device}, span_of(&order),
                   &inputs.units, &inputs.refusal);
    } else if (order.length) {
        fields_add(&unit, span_of(&order));
        fields_add(&inputs.units, span_of(&unit));
    }
    return inputs;
}

static bool replace_if(bool is_done, struct text *units, struct text *fresh)
{
    text_free(is_done ? units : fresh);
    if (is_done)
        *units = *fresh;
    return is_done;
}

bool complete_units(struct device_context on, struct text *units, struct text *refusal)
{
    struct text complete = {0};
    bool done = true;
    for (struct span list = span_of(units), unit; done && fields_take(&list, &unit);) {
        if (field_at(unit, UNIT_MACROS).length)
            fields_add(&complete, unit);
        else
            done = preprocess(on, field_at(unit, UNIT_ORDER), &complete, refusal);
    }
    return replace_if(done, units, &complete);
}

/* The names that a unit was probed for or assumed undefined. */
static void add_names(struct span unit, struct text *names)
{
    const struct span assumed = field_at(unit, UNIT_ASSUMED);
    text_add_bytes(names, assumed.bytes, assumed.length);
    for (const char *line = field_at(unit, UNIT_MACROS).bytes; *(line += strspn(line, "\n"));
         line += strcspn(line, "\n"))
        if (*line != *QUESTION_MARK)
            fields_add(names, (struct span){line, strcspn(line, "=\n")});
}

bool amend_units(struct device_context on, struct text *units)
{
    struct text amended = {0};
    SCOPED struct text refusal = {0};
    bool changed = false;
    for (struct span list = span_of(units), unit; !refusal.length && fields_take(&list, &unit);) {
        const struct span order = field_at(unit, UNIT_ORDER),
                          assumed = field_at(unit, UNIT_ASSUMED);
        SCOPED struct text names = {0}, macros = {0};
        add_names(unit, &names);
        if (assumed.length &&
            probe_macros(on, field_at(order, ORDER_OPTIONS).bytes, span_of(&names), &macros,
                         &refusal) &&
            defines_any(text_string(&macros), assumed))
            changed = preprocess_with(on, unit, &names, &amended, &refusal);
        else
            fields_add(&amended, unit);
    }
    return replace_if(changed && !refusal.length, units, &amended);
}

json_t *remarks_on(struct program *program, cl_device_id device, const char *topics,
                   struct text *refusal)
{
    const struct device_context on = {program->context, device};
    SCOPED_INPUTS inputs = program_inputs(program, device);
    SCOPED struct text question = {0}, reply = {0};
    text_add(refusal, text_string(&inputs.refusal));
    fields_add_string(&question, topics);
    if (!refusal->length && complete_units(on, &inputs.units, refusal)) {
        while (amend_units(on, &inputs.units))
            continue;
        ask_rewriter("lint", span_of(&question), field_at(span_of(&inputs.units), 0), true, &reply,
                     refusal);
    }
    return json_loads(field_at(span_of(&reply), 0).bytes, JSON_ALLOW_NUL, NULL);
}
