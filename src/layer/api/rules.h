/* The rules of calls: how one is written, and the few that many calls share.
 *
 *     RULE(CHECKS, clEnqueueMarker, check_marker) { if (!args->event) MISTAKE(…); }
 *
 * That defines a hook (call/call.h) with `call` and `args`, and adds it. Rules run in the order of
 * their lines, and of their files in observer.c. A call gets one finding, the first. */
#pragma once
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"
#include "layer/objects/kernel.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

enum {
    CHECKS = 1,   /* before the driver has the call, unless that is withheld: it must be certain */
    EXPLAINS = 2, /* after the driver has refused a call that has no finding yet */
    FOLLOWS = 4   /* after the driver, whatever it said */
};

#define RULE(when, function, name)                                   \
    static void name(struct call *, const struct function##_args *); \
    ADD_RULE(when, IS(function), name, HOOK(function, name))         \
    static void name(__attribute__((unused)) struct call *call, const struct function##_args *args)

/* One that has only `call`, for each `function` that meets the condition. */
#define SHARED_RULE(when, condition, name)               \
    static void name(struct call *);                     \
    ADD_RULE(when, condition, name, ANY_CALL_HOOK(name)) \
    static void name(struct call *call)

#define ADD_RULE(when, condition, name, hook)                                           \
    static bool applies_##name(__attribute__((unused)) const struct function *function) \
    {                                                                                   \
        return condition;                                                               \
    }                                                                                   \
    __attribute__((constructor)) static void add_##name(void)                           \
    {                                                                                   \
        add_rule((struct rule){__FILE__, __LINE__, when, applies_##name, hook});        \
    }

struct rule {
    const char *file;
    int line, when;
    bool (*applies)(const struct function *);
    struct hook hook;
};

void add_rule(struct rule rule);

struct verdict {
    json_t *finding;
    cl_int code;      /* that the specification gives for the broken rule, or 0 */
    bool is_withheld; /* the call would crash the driver, and is not passed on */
    bool is_probe;    /* its failure is an answer, and no mistake */
    bool is_harmless; /* its finding is only a note */
};

/* Says that the call breaks a rule, unless it broke an earlier one, and gives the new finding or
 * NULL. The message follows the function's name. The hint is "" unless there is more to say of this
 * mistake than the message does; what holds for its whole kind is on the kind's page. */
json_t *violation(struct call *call, const char *kind, cl_int code, const char *hint,
                  const char *format, ...) PRINTF_LIKE(5);

/* The same for a call that is then not passed on, even if its finding is an earlier one. */
#define WITHHOLD(call, kind, code, ...) \
    withhold(call, code, violation(call, kind, code, __VA_ARGS__))
json_t *withhold(struct call *call, cl_int code, json_t *finding);

#define MISTAKE(...) violation(call, "api-error", __VA_ARGS__)
#define FATAL_MISTAKE(...) WITHHOLD(call, "api-error", __VA_ARGS__)
#define PAST_LIMIT(...) violation(call, "device-limit", __VA_ARGS__)

/* Gives the finding, which may be NULL, a hint made from its own numbers. */
#define set_hint(finding, ...) finding_set(finding, "hint", __VA_ARGS__)

/* Each gives such a hint only where the numbers tell something. The first is for a number that may
 * be absurdly large, the second for the call's own finding and all of its numbers, and the third
 * for bytes that do not fit in their `holder`. */
void hint_at_size(json_t *finding, const char *name, cl_ulong size);
void hint_at_arguments(const struct call *call);
void hint_at_overrun(json_t *finding, const char *holder, size_t room, size_t offset, size_t size);

/* A driver may crash on any broken rule. So the command gets the finding before the call is passed
 * on, and keeps it unless send_call_returned follows. Gives whether there was one to announce. */
bool announce_finding(const struct call *call);

/* Sends the finding of a call that is over, if it has one or has failed. */
void conclude_call(struct call *call);

/* Makes notes of the function's failures that are waiting for a second try. */
void excuse_probe(const struct function *function);

/* These remember where an object was last released, and where a call failed to make one. */
void note_release(const struct object *object);
void note_failure(const struct function *function, const char *cause);

/* Whether an object that had this handle was released. If so, adds to the finding, which may be
 * NULL, where it was made and released. */
bool add_history(json_t *finding, const void *handle);

/* Says that the call is given that handle, with its history. The message calls it `role`. */
void describe_released(struct call *call, cl_int code, const char *role, const void *handle);

/* Adds to a finding the last call that failed to make an object of that type, if any. */
void add_failure(json_t *finding, enum handle_type type);

/* Whether the driver can take `handle` for that type; if not, the call is withheld. `role` is what
 * the message calls it, or NULL for the type's name. */
bool check_handle(struct call *call, enum handle_type type, void *handle, const char *role);

/* Either object may be NULL. */
void check_same_context(struct call *call, const struct object *one, const struct object *other);

/* Whether so many items of that size can be read at `start`; if not, the call is withheld. */
bool check_array(struct call *call, const void *start, size_t count, size_t size, const char *what);

/* The host must have those bytes, for the driver to read or to write. */
void check_host(struct call *call, const void *host, size_t size, bool is_written);
void check_host_fault(struct call *call, struct host_fault fault, bool is_written);

/* Has the command make a finding of that kind if the bytes begin in a local or static variable, and
 * end outside it. That comes too late to withhold the call. */
void check_variable(struct call *call, const char *kind, const void *start, size_t size);

/* The host's memory that the object was made on must not have been freed. */
void check_backing(struct call *call, struct memory *memory);

/* The flags and the host pointer of a new memory object, and the flags of one that shares another's
 * bytes. The first gives whether `host` leads to data. */
bool check_flags(struct call *call, cl_mem_flags flags, const void *host);
void check_inherited_flags(struct call *call, cl_mem_flags flags, const struct memory *whole);

/* The bits of cl_mem_flags above the specification's are the vendors', and may bend its rules. */
static inline bool has_vendor_flags(cl_mem_flags flags)
{
    return flags >> 13;
}

/* The bytes must all be in their buffer, their image or the host's memory. `role` is such as "its
 * source", or NULL. */
void check_side(struct call *call, const struct side *side, const char *role);

/* Words what box_of_rectangle has found. */
void check_rectangle(struct call *call, enum flaw flaw, const struct rectangle *rectangle,
                     const char *role, cl_int code);

void check_slice_pitch(struct call *call, const struct rectangle *rectangle, const char *role);

/* The object's flags must let the host read it, or write it. */
void check_host_access(struct call *call, const struct memory *memory, bool reads, bool writes);

/* Whether the call's context is known, and has a device with images. */
bool check_image_support(struct call *call);

void add_freed_notes(json_t *finding, const struct freed_allocation *freed);

/* A kernel's pointer argument must be one that the queue's device can follow. */
void check_svm_argument(struct call *call, const struct argument *argument, const char *name);

/* Adds a note that shows the kernel's signature, and where its program was made. */
void add_signature(json_t *finding, struct kernel *kernel);

/* The context of the call's first argument, or NULL if that is not known. */
static inline const struct context *context_of_call(const struct call *call)
{
    return (const struct context *)context_of(call_first_object(call));
}

static inline bool has_several_bits(cl_bitfield bits)
{
    return bits & (bits - 1);
}

static inline const char *article(const char *noun)
{
    return strchr("aeiou", *noun) ? "an" : "a";
}
