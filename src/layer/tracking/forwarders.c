#include "layer/tracking/forwarders.h"

#include "layer/call/findings.h"
#include "layer/objects/command_buffer.h"
#include "layer/objects/unseen.h"
#include "os/thread.h"

enum effect {
    MAKES_OBJECTS = 1,
    SETS_ARGUMENTS = 2,
    ORDERS = 4,
    WRITES = 8,
    ALLOCATES = 16,
    RECORDS = 32 /* in the command buffer that is its first argument */
};

/* Only a function's name tells what it does. The first row whose word it has counts. */
static const struct {
    const char *word;
    unsigned effects;
} by_name[] = {{"clCommand", RECORDS},
               {"clUpdateMutableCommands", RECORDS},
               {"clEnqueueWait", MAKES_OBJECTS | ORDERS},
               {"clEnqueueSignal", MAKES_OBJECTS | ORDERS},
               {"clEnqueueAcquire", MAKES_OBJECTS | ORDERS},
               {"clEnqueueRelease", MAKES_OBJECTS | ORDERS},
               {"clEnqueueMigrate", MAKES_OBJECTS | ORDERS},
               {"clEnqueue", MAKES_OBJECTS | ORDERS | WRITES},
               {"Create", MAKES_OBJECTS},
               {"Import", MAKES_OBJECTS},
               {"SetKernelArg", SETS_ARGUMENTS},
               {"Free", ORDERS},
               {"Alloc", ALLOCATES}};

enum { FORWARDERS = 64, NAME_ROOM = 64 };

static struct target {
    any_function *function;
    unsigned effects;
    char name[NAME_ROOM];
} targets[FORWARDERS];
static struct os_lock lock;

OS_GUARD_FORKS(lock)

static void note_effects(const char *name, unsigned effects)
{
    if (effects & MAKES_OBJECTS)
        makes_objects_unseen = true;
    if (effects & SETS_ARGUMENTS)
        sets_arguments_unseen = true;
    if (effects & ORDERS)
        orders_unseen = true;
    if (effects & ALLOCATES)
        allocates_unseen = true;
    if (effects & WRITES && !atomic_exchange(&writes_unseen, true) &&
        session->settings.checks & GROUP_UNINIT)
        send_at_call(finding_new("unchecked", SEVERITY_NOTE,
                                 "clsan does not know what %s writes, so all buffers and SVM count "
                                 "as written from here on",
                                 name),
                     NULL);
}

/* Each parameter of an OpenCL function is a number or a pointer, which takes one word. The caller
 * removes the arguments, so a function ignores the words after its own. */
#define WORDS(T)                                                                                   \
    T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o, T p, T q, T r, T s, \
        T t
typedef void *word;
typedef word word_function(WORDS(word));

static word_function *enter(const struct target *target, word first)
{
    note_effects(target->name, target->effects);
    if (target->effects & RECORDS) {
        HELD struct command_buffer *buffer = object_find(&command_buffer_class, first);
        if (buffer)
            buffer->unknown_call = target->name;
    }
    return (word_function *)target->function;
}

#define EIGHT(X, high) \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_IN_OCTAL(X) \
    EIGHT(X, 00)         \
    EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05) EIGHT(X, 06) EIGHT(X, 07)
#define DEFINE(index)                              \
    static word forward_##index(WORDS(word))       \
    {                                              \
        return enter(&targets[index], a)(WORDS()); \
    }
#define LIST(index) forward_##index,

EACH_IN_OCTAL(DEFINE)

static word_function *const forwarders[FORWARDERS] = {EACH_IN_OCTAL(LIST)};

static any_function *take_forwarder(const char *name, any_function *function, unsigned effects)
{
    OS_HOLD(&lock);
    for (size_t i = 0; i < FORWARDERS; i++) {
        if (!targets[i].function) {
            targets[i] = (struct target){function, effects, ""};
            snprintf(targets[i].name, NAME_ROOM, "%s", name);
        }
        if (targets[i].function == function && targets[i].effects == effects)
            return (any_function *)forwarders[i];
    }
    return NULL;
}

/* With no forwarder left, the function counts as called. */
any_function *forwarder_for(const char *name, any_function *function)
{
    size_t row = 0;
    while (row < COUNT_OF(by_name) && !strstr(name, by_name[row].word))
        row++;
    if (row == COUNT_OF(by_name))
        return function;
    any_function *forwarder = take_forwarder(name, function, by_name[row].effects);
    if (forwarder)
        return forwarder;
    note_effects(name, by_name[row].effects);
    if (by_name[row].effects & RECORDS)
        records_unseen = true;
    return function;
}
