/* What became of handles that are no longer, or never were, alive. */
#include "layer/api/call.h"

#include "os/thread.h"
#include <stdio.h>

enum { MOST_REMEMBERED = HANDLES_KEPT, LONGEST_CAUSE = 200 };

struct grave {
    const void *handle;
    struct stack made, released;
};

static struct os_lock lock;
static struct grave graves[MOST_REMEMBERED];
static size_t buried;

/* The last failure to make each kind of object, by its letter. */
static struct failure {
    char cause[LONGEST_CAUSE];
    struct stack stack;
} failures['Z' + 1];

OS_GUARD_FORKS(lock)

void note_release(const struct object *object)
{
    struct grave grave = {object->handle, object->made, {{0}, 0}};
    stack_capture(&grave.released);
    os_lock(&lock);
    graves[buried++ % MOST_REMEMBERED] = grave;
    os_unlock(&lock);
}

bool add_history(json_t *finding, const void *handle)
{
    struct grave found = {0};
    os_lock(&lock);
    for (size_t age = 1; age <= buried && age <= MOST_REMEMBERED && !found.handle; age++)
        if (graves[(buried - age) % MOST_REMEMBERED].handle == handle)
            found = graves[(buried - age) % MOST_REMEMBERED];
    os_unlock(&lock);
    if (found.handle && finding) {
        finding_add_note(finding, &found.made, "it was made at");
        finding_add_note(finding, &found.released, "its last reference was released at");
    }
    return found.handle;
}

void note_failure(const struct call *call)
{
    struct failure failure = {0};
    if (!class_of_letter(call->letters[-1]) || call->letters[-1] > 'Z')
        return;
    snprintf(failure.cause, sizeof failure.cause, "%s",
             call->finding ? string_at(call->finding, "message") : call->name);
    stack_capture(&failure.stack);
    os_lock(&lock);
    failures[(int)call->letters[-1]] = failure;
    os_unlock(&lock);
}

void add_failure(json_t *finding, char letter)
{
    os_lock(&lock);
    const struct failure failure = failures[(int)letter];
    os_unlock(&lock);
    if (*failure.cause)
        finding_add_note(finding, &failure.stack, "a call that failed gave NULL (%s) at",
                         failure.cause);
}
