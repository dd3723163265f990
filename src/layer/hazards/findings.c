#include "layer/hazards/findings.h"

#include "layer/call/halting.h"
#include "layer/objects/mappings.h"
#include "layer/objects/unseen.h"

#include <xxhash.h>

/* It holds each command and storage that it has. */
struct hazard {
    enum { HAZARD_RACE, HAZARD_POSSIBLE_RACE, HAZARD_CHANGED, HAZARD_GONE } kind;
    struct use use, older;
};

static _Thread_local struct text deferred;

static void defer(const struct hazard *hazard)
{
    text_add_bytes(&deferred, hazard, sizeof *hazard);
    object_hold(hazard->use.command);
    object_hold(hazard->use.storage);
    object_hold(hazard->older.command);
}

/* A correct program can draw the same note at every launch, and should not pay for that. */
static bool is_first_at_call_sites(const struct command *one, const struct command *other)
{
    static uint64_t seen[251];
    const struct stack *a = &one->object.made, *b = &other->object.made;
    const uint64_t key = XXH3_64bits((const void *)a->frames, sizeof a->frames) +
                         XXH3_64bits((const void *)b->frames, sizeof b->frames);
    const bool is_new = seen[key % COUNT_OF(seen)] != key;
    seen[key % COUNT_OF(seen)] = key;
    return is_new;
}

void defer_race(const struct use *use, const struct use *older, bool is_certain)
{
    if ((is_certain && !orders_unseen) || is_first_at_call_sites(use->command, older->command))
        defer(&(struct hazard){is_certain ? HAZARD_RACE : HAZARD_POSSIBLE_RACE, *use, *older});
}

void defer_changed_source(struct command *command, bool is_gone)
{
    if (!orders_unseen || is_first_at_call_sites(command, command))
        defer(&(struct hazard){is_gone ? HAZARD_GONE : HAZARD_CHANGED, .use.command = command});
}

/* "kernel `name`", or the name of its function. */
static struct text name_of(const struct command *command)
{
    return command->names.length ? text_new("kernel `%s`", command->names.bytes)
                                 : text_new("%s", command->function);
}

static void send_with(json_t *finding, const struct stack *stack)
{
    if (orders_unseen) {
        finding_set(finding, "severity", "%s", severity_name(SEVERITY_NOTE));
        finding_add_note(finding, NULL,
                         "the program has an extension's commands, SVM atomics or a context's "
                         "destructor, and may make an order with them that clsan does not see");
    }
    send_with_stack(finding, stack);
    halt_if_due();
}

static void add_action(struct text *out, const struct use *use, bool is_certain)
{
    static const char *const roles[] = {
        [USE_MAP] = " maps", [USE_UNMAP] = " unmaps", [USE_FREE] = " frees"};
    const char *verb = use->writes ? "write" : "read";
    SCOPED struct text name = name_of(use->command);
    text_add(out, text_string(&name));
    if (use->name)
        text_format(out, ", through `%s`,", use->command->names.bytes + use->name);
    if (use->role != USE_PLAIN)
        text_add(out, roles[use->role]);
    else if (use->extent == TOUCHES_MAYBE)
        text_add(out, " may use");
    else
        text_format(out, is_certain || use->extent == TOUCHES_ALL ? " %ss" : " may %s", verb);
}

static void add_bytes(struct text *out, const struct use *use, const struct use *older)
{
    const struct storage *storage = use->storage;
    const size_t start = use->box.start > older->box.start ? use->box.start : older->box.start;
    const size_t own = box_end(&use->box), other = box_end(&older->box);
    const size_t end = own < other ? own : other;
    const bool is_exact =
        use->extent == TOUCHES_ALL && older->extent == TOUCHES_ALL &&
        use->box.rows * use->box.slices * older->box.rows * older->box.slices == 1;
    if (storage->kind == STORAGE_IMAGE)
        text_add(out, "pixels of an image");
    else if (storage->kind == STORAGE_HOST)
        text_format(out, "%s%zu bytes of the host's memory", is_exact ? "" : "some of ",
                    end - start);
    else
        text_format(out, "%sbytes %zu to %zu of %s", is_exact ? "" : "some of ",
                    start - storage->base, end - 1 - storage->base,
                    storage->kind == STORAGE_SVM       ? "an SVM allocation"
                    : storage->kind == STORAGE_UNIFIED ? "unified shared memory"
                                                       : "a buffer");
}

static const char *hint_for(const struct use *use, const struct use *older)
{
    if (older->role == USE_MAP)
        return "a mapping holds no command back; enqueue the unmap first, and order this after it";
    if (use->command->queue == older->command->queue)
        return "the queue is out of order; put the first command's event in the second's wait "
               "list, or a barrier between them";
    return "the two are in different queues; put the first command's event in the second's wait "
           "list, or finish the first queue";
}

static void send_race(const struct use *use, const struct use *older, bool is_certain)
{
    SCOPED struct text message = {0}, other = name_of(older->command);
    add_action(&message, use, is_certain);
    text_add(&message, " ");
    add_bytes(&message, use, older);
    if (older->role == USE_MAP) {
        text_format(&message, ", which are mapped for %s", older->writes ? "writing" : "reading");
    } else {
        text_add(&message, ", which ");
        add_action(&message, older, is_certain);
        text_add(&message, ", with no order between the two");
    }
    json_t *finding = finding_new("host-race", is_certain ? SEVERITY_ERROR : SEVERITY_NOTE, "%s",
                                  text_string(&message));
    const struct command *launch = use->command->names.length ? use->command : older->command;
    if (launch->names.length)
        finding_set(finding, "kernel", "%s", launch->names.bytes);
    finding_set(finding, "key", "%s %s", use->command->function, text_string(&other));
    finding_set(finding, "hint", "%s", hint_for(use, older));
    finding_add_note(finding, &older->command->object.made, "%s was enqueued at",
                     text_string(&other));
    if (use->storage->kind != STORAGE_HOST)
        finding_add_note(finding, &use->storage->object.made, "the memory was made at");
    else /* NOLINTNEXTLINE(performance-no-int-to-ptr): a box in the host's memory has addresses */
        add_mapping_notes(finding, (void *)use->box.start);
    if (!is_certain)
        finding_add_note(
            finding, NULL,
            "it is no race if the two keep to different bytes, which clsan cannot tell");
    send_with(finding, &use->command->object.made);
}

static void send_changed(const struct command *command, bool is_gone)
{
    struct stack here;
    stack_capture(&here);
    json_t *finding = finding_new("host-race", SEVERITY_ERROR,
                                  "the source of a non-blocking %s was %s before the program knew "
                                  "the transfer to be complete",
                                  command->function, is_gone ? "freed" : "changed");
    finding_set(finding, "key", "%s", command->function);
    finding_add_note(finding, &here, "clsan noticed that at");
    send_with(finding, &command->object.made);
}

/* Sending frees memory, which can lead back here. */
void send_deferred(void)
{
    SCOPED struct text hazards = deferred;
    deferred = (struct text){0};
    EACH_IN (struct hazard, hazard, hazards) {
        if (hazard->older.command)
            send_race(&hazard->use, &hazard->older, hazard->kind == HAZARD_RACE);
        else
            send_changed(hazard->use.command, hazard->kind == HAZARD_GONE);
        object_drop(hazard->use.command);
        object_drop(hazard->use.storage);
        object_drop(hazard->older.command);
    }
}

void send_early_use(const struct command *command, void *code)
{
    json_t *finding = finding_new("host-race", SEVERITY_ERROR,
                                  "the host uses the result of a non-blocking %s before it knows "
                                  "the command to be complete",
                                  command->function);
    finding_set(finding, "key", "%s used early", command->function);
    finding_add_note(finding, &(struct stack){.frames = {code}, .count = 1},
                     "the memory was used at");
    send_with(finding, &command->object.made);
}

void send_freed_in_use(const struct command *user, const char *what)
{
    SCOPED struct text name = name_of(user);
    struct stack here;
    stack_capture(&here);
    json_t *finding = finding_new(
        session->settings.checks & GROUP_API ? "host-memory" : "host-race", SEVERITY_ERROR,
        "%s is freed while %s may still be using it", what, text_string(&name));
    finding_set(finding, "key", "%s %s", what, text_string(&name));
    finding_add_note(finding, &user->object.made, "%s was enqueued at", text_string(&name));
    if (!orders_unseen)
        finding_add_note(finding, NULL, "clsan has kept the memory, for the command's sake");
    send_with(finding, &here);
}
