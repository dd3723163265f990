#include "layer/launch/launch.h"

#include "finding/finding.h"

#include <stdlib.h>

/* Launches are used again, along with the memory of their texts. */
enum { MOST_ARGUMENTS = 32, MOST_SPARES = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct launch *first;
    size_t count;
} spares[MOST_ARGUMENTS + 1]; /* by their number of arguments */

GUARD_FORKS(lock)

static struct launch *take_spare(cl_uint arguments)
{
    take_lock();
    struct launch *launch = arguments <= MOST_ARGUMENTS ? spares[arguments].first : NULL;
    if (launch) {
        spares[arguments].first = launch->next;
        spares[arguments].count--;
    }
    give_lock();
    return launch;
}

static bool keep_spare(struct launch *launch, cl_uint arguments)
{
    take_lock();
    const bool has_room = arguments <= MOST_ARGUMENTS && spares[arguments].count < MOST_SPARES;
    if (has_room) {
        launch->next = spares[arguments].first;
        spares[arguments].first = launch;
        spares[arguments].count++;
    }
    give_lock();
    return has_room;
}

struct launch *launch_new(struct kernel *kernel, const struct range *range)
{
    const size_t size = sizeof(struct launch) + kernel->count * sizeof(struct bound);
    struct launch *launch = take_spare(kernel->count);
    const struct shadows shadows = launch ? launch->shadows : (struct shadows){0};
    if (!launch && !(launch = malloc(size)))
        return NULL;
    memset(launch, 0, size);
    launch->kernel = object_hold(kernel);
    launch->range = *range;
    launch->shadows = shadows;
    return launch;
}

unsigned long long items_in(const struct range *range)
{
    unsigned long long items = 1;
    for (size_t i = 0; i < range->dimensions && i < COUNT_OF(range->global); i++)
        items *= range->global[i];
    return items;
}

static struct text emptied(struct text text)
{
    return (struct text){.bytes = text.bytes, .capacity = text.capacity};
}

/* It leaves the arguments as they are, and the memory of the texts. */
static void let_go(struct launch *launch)
{
    struct shadows *shadows = &launch->shadows;
    trail_give_back(shadows->trail);
    if (shadows->cleared)
        driver.clReleaseEvent(shadows->cleared);
    *shadows = (struct shadows){.plan = emptied(shadows->plan),
                                .areas = emptied(shadows->areas),
                                .waits = emptied(shadows->waits)};
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        if (launch->arguments[i].bitmap)
            driver.clReleaseMemObject(launch->arguments[i].bitmap);
        if (launch->arguments[i].ready)
            driver.clReleaseEvent(launch->arguments[i].ready);
        object_drop(launch->arguments[i].memory);
        object_drop(launch->arguments[i].allocation);
    }
    report_give_back(launch->report);
    launch->report = NULL;
}

void launch_unbind(struct launch *launch)
{
    let_go(launch);
    memset(launch->arguments, 0, launch->kernel->count * sizeof(struct bound));
}

void launch_free(struct launch *launch)
{
    const cl_uint arguments = launch->kernel->count;
    let_go(launch);
    if (launch->ran)
        driver.clReleaseEvent(launch->ran);
    object_drop(launch->twin);
    object_drop(launch->kernel);
    free(launch->told);
    if (keep_spare(launch, arguments))
        return;
    text_free(&launch->shadows.plan);
    text_free(&launch->shadows.areas);
    text_free(&launch->shadows.waits);
    free(launch);
}

static json_t *unchecked(const char *kernel, const char *message, const struct stack *stack)
{
    json_t *finding = finding_new("unchecked", SEVERITY_NOTE, "kernel `%s` %s", kernel, message);
    finding_set(finding, "kernel", "%s", kernel);
    finding_set(finding, "key", "%s", message);
    finding_set(finding, "verb", "launched");
    finding_set(finding, "hint", "a fault there would go unseen; see `clsan explain unchecked`");
    finding_set_stack(finding, stack);
    return finding;
}

void note_unchecked(const struct launch *launch, const json_t *site, const char *format, ...)
{
    struct text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&message, format, arguments);
    va_end(arguments);
    json_t *finding =
        unchecked(text_string(&launch->kernel->name), text_string(&message), &launch->stack);
    if (site)
        finding_add_source(finding, site, "not checked");
    session_send(finding);
    text_free(&message);
}

void count_foreign_launch(cl_kernel handle, const char *reason)
{
    struct text name = {0}, message = {0};
    struct stack stack;
    stack_capture(&stack);
    if (handle)
        QUERY_BYTES(&name, clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
    text_format(&message, "ran unchecked: %s", reason);
    session->launches++;
    session->excused++;
    session_send(
        unchecked(handle ? text_string(&name) : "(unnamed)", text_string(&message), &stack));
    text_free(&name);
    text_free(&message);
}
