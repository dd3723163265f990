/* What became of handles that are no longer, or never were, alive. */
#include "layer/api/rules.h"

enum { MOST_REMEMBERED = HANDLES_KEPT, LONGEST_CAUSE = 200 };

struct release {
    const void *handle;
    struct stack made, released;
};

static struct os_lock lock;
static struct release releases[MOST_REMEMBERED];
static size_t release_count;

/* The last failure to make each type of object. */
static struct failure {
    char cause[LONGEST_CAUSE];
    struct stack stack;
} failures[HANDLE_TYPE_COUNT];

OS_GUARD_FORKS(lock)

void note_release(const struct object *object)
{
    struct release release = {object->handle, object->made, {.count = 0}};
    stack_capture(&release.released);
    OS_HOLD(&lock);
    releases[release_count++ % MOST_REMEMBERED] = release;
}

bool add_history(json_t *finding, const void *handle)
{
    struct release found = {0};
    os_lock(&lock);
    for (size_t age = 1; age <= release_count && age <= MOST_REMEMBERED && !found.handle; age++)
        if (releases[(release_count - age) % MOST_REMEMBERED].handle == handle)
            found = releases[(release_count - age) % MOST_REMEMBERED];
    os_unlock(&lock);
    if (found.handle && finding) {
        finding_add_note(finding, &found.made, "it was made at");
        finding_add_note(finding, &found.released, "its last reference was released at");
    }
    return found.handle;
}

void describe_released(struct call *call, cl_int code, const char *role, const void *handle)
{
    add_history(violation(call, "invalid-handle", code, "", "is given %s %s that has been released",
                          article(role), role),
                handle);
}

void note_failure(const struct function *function, const char *cause)
{
    struct failure failure = {0};
    if (!function->makes)
        return;
    /* A cause that does not fit, such as a linker's message, is in the call's own finding. */
    snprintf(failure.cause, sizeof failure.cause, "%s",
             cause && strlen(cause) < sizeof failure.cause ? cause : function->name);
    stack_capture(&failure.stack);
    OS_HOLD(&lock);
    failures[function->makes] = failure;
}

void add_failure(json_t *finding, enum handle_type type)
{
    os_lock(&lock);
    const struct failure failure = failures[type];
    os_unlock(&lock);
    if (*failure.cause)
        finding_add_note(finding, &failure.stack, "a call that failed gave NULL (%s) at",
                         failure.cause);
}
