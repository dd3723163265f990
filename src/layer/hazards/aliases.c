#include "layer/hazards/aliases.h"

#include "layer/call/findings.h"

enum { MOST_WRITES = 64 };

/* The latest writes of commands to objects that are made on the host's memory. */
static struct write {
    struct memory *whole; /* held; NULL for a free place */
    struct box box;       /* in addresses */
    size_t number;
    struct stack made;
} writes[MOST_WRITES];
static atomic_size_t write_count;

void note_host_buffer(struct memory *memory)
{
    memory->writes_before = write_count;
}

/* An object's bytes: their addresses if they are the host's, and else their offsets in `whole`. */
struct extent_in_whole {
    struct memory *whole;
    struct box box;
};

static struct extent_in_whole extent_of(struct memory *memory)
{
    size_t start = 0;
    struct memory *whole = whole_of(memory, &start);
    return (struct extent_in_whole){whole,
                                    box_of_run((uintptr_t)whole->host + start, memory->facts.size)};
}

static const char *noun_for(const struct memory *memory)
{
    return memory->facts.axes ? "an image" : memory->facts.is_part ? "a sub-buffer" : "a buffer";
}

static struct text name_of(const struct use *use)
{
    return use->name
               ? text_new("`%s` (%s)", use->command->names.bytes + use->name, noun_for(use->memory))
               : text_new("%s", noun_for(use->memory));
}

static json_t *finding_about(const struct command *command, const char *kind, bool is_certain,
                             const char *action)
{
    const char *kernel = command->names.length ? command->names.bytes : NULL;
    json_t *finding = finding_new(kind, is_certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                                  kernel ? "kernel `%s` %s" : "%s %s",
                                  kernel ? kernel : command->function, action);
    if (kernel)
        finding_set(finding, "kernel", "%s", kernel);
    return finding;
}

#define HOST_HINT                                                                                 \
    "make one buffer on that memory, and cut sub-buffers from it; or make the second only after " \
    "mapping the first for the last time"

/* A launch whose indices are not known may write nothing, which is a warning. */
static void send_pair(const struct use *writer, const struct use *other, bool is_one_whole)
{
    SCOPED struct text written = name_of(writer), used = name_of(other);
    const bool is_certain = writer->extent == TOUCHES_ALL;
    SCOPED struct text action = text_new(
        "%s %s and also uses %s, which %s; that is undefined", is_certain ? "writes" : "may write",
        text_string(&written), text_string(&used),
        is_one_whole ? "shares bytes with it" : "is made on the same memory of the host's");
    json_t *finding = finding_about(writer->command, is_one_whole ? "kernel-argument" : "api-error",
                                    is_certain, text_string(&action));
    finding_set(
        finding, "hint",
        is_one_whole
            ? "pass sub-buffers that do not overlap, or the same object for both with an offset"
            : HOST_HINT);
    finding_set(finding, "key", "objects that share bytes");
    finding_add_note(finding, &writer->memory->object.made, "the first was made at");
    finding_add_note(finding, &other->memory->object.made, "the second was made at");
    send_at_call(finding, NULL);
}

/* A copy may go between a buffer and its sub-buffer, and has a rule for the bytes that it moves. */
static bool check_pair(const struct use *writer, const struct use *other)
{
    if (!writer->writes || !writer->memory || !other->memory || writer->memory == other->memory ||
        writer->extent == TOUCHES_MAYBE)
        return false;
    const struct extent_in_whole a = extent_of(writer->memory), b = extent_of(other->memory);
    const bool is_one_whole = a.whole == b.whole;
    if ((is_one_whole ? !writer->command->names.length : !a.whole->host || !b.whole->host) ||
        !boxes_meet(&a.box, &b.box))
        return false;
    send_pair(writer, other, is_one_whole);
    return true;
}

static void forget(struct write *write, struct text *dropped)
{
    if (write->whole)
        text_add_bytes(dropped, (const void *)&write->whole, sizeof write->whole);
    write->whole = NULL;
}

/* Keeps a write, which takes the place of those that it meets. For a read, gives a write through
 * another object that came after this one was made; its object is held. */
static struct write follow_use(const struct use *use, struct memory *whole, struct text *dropped)
{
    struct box box = use->box;
    box.start += (uintptr_t)whole->host;
    HOLD_ORDER_LOCK;
    for (struct write *write = writes; write < writes + MOST_WRITES; write++) {
        if (!write->whole || !boxes_meet(&write->box, &box))
            continue;
        if (use->writes)
            forget(write, dropped);
        else if (write->whole != whole && write->number > whole->writes_before &&
                 use->extent == TOUCHES_ALL) {
            object_hold(write->whole);
            return *write;
        }
    }
    if (use->writes && use->extent == TOUCHES_ALL && use->role == USE_PLAIN) {
        const size_t number = ++write_count;
        forget(&writes[number % MOST_WRITES], dropped);
        writes[number % MOST_WRITES] =
            (struct write){object_hold(whole), box, number, use->command->object.made};
    }
    return (struct write){0};
}

static void check_earlier_writes(const struct use *use, bool is_reported)
{
    struct memory *whole = use->memory ? whole_of(use->memory, &(size_t){0}) : NULL;
    struct text dropped = {0};
    if (!whole || !whole->host || whole->facts.axes || use->role == USE_UNMAP)
        return;
    const struct write write = follow_use(use, whole, &dropped);
    objects_drop(&dropped);
    HELD struct memory *other = write.whole;
    if (!other || is_reported)
        return;
    SCOPED struct text name = name_of(use);
    SCOPED struct text action =
        text_new("reads %s, whose bytes were written through another buffer on the same memory of "
                 "the host's; that is undefined",
                 text_string(&name));
    json_t *finding = finding_about(use->command, "api-error", true, text_string(&action));
    finding_set(finding, "hint", HOST_HINT);
    finding_set(finding, "key", "written through another buffer");
    finding_add_note(finding, &write.made, "they were written at");
    finding_add_note(finding, &other->object.made, "that buffer was made at");
    finding_add_note(finding, &whole->object.made, "this one was made at");
    send_at_call(finding, NULL);
}

void check_aliases(const struct command *command)
{
    bool is_reported = false;
    EACH_IN (const struct use, writer, command->uses)
        EACH_IN (const struct use, other, command->uses)
            is_reported = is_reported || check_pair(writer, other);
    EACH_IN (const struct use, use, command->uses)
        check_earlier_writes(use, is_reported);
}
