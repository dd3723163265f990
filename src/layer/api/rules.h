/* The rules of calls: how one is written, and the few that many calls share.
 *
 * A *rule* is certain, and runs before the driver has the call. An *explanation* runs only after
 * the driver has refused a call that broke no rule. Both are written as hooks are (call/call.h),
 * and added by the function at the end of their file. A call gets one finding, the first. */
#pragma once
#include "finding/finding.h"
#include "layer/call/call.h"
#include "layer/objects/blocks.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"
#include "layer/objects/kernel.h"
#include "layer/objects/unseen.h"
#include "protocol/session.h"

/* No further rule runs once one has withheld the call. */
#define RULE(function, rule) add_rule(CALL_##function, HOOK(function, rule))
void add_rule(enum function_id id, struct hook rule);

#define EXPLANATION(function, rule) add_explanation(CALL_##function, HOOK(function, rule))
void add_explanation(enum function_id id, struct hook explanation);

struct verdict {
    json_t *finding;
    cl_int code;      /* that the specification gives for the broken rule, or 0 */
    bool is_withheld; /* the call would crash the driver, and is not passed on */
    bool is_probe;    /* its failure is an answer, and no mistake */
    bool is_harmless; /* its finding is only a note */
};

/* Says that the call breaks a rule, unless it broke an earlier one, and gives the new finding or
 * NULL. The message follows the function's name. */
json_t *violation(struct call *call, const char *kind, cl_int code, const char *hint,
                  const char *format, ...) PRINTF_LIKE(5);

/* The same for a call that is then not passed on, even if its finding is an earlier one. */
#define WITHHOLD(call, kind, code, ...) \
    withhold(call, code, violation(call, kind, code, __VA_ARGS__))
json_t *withhold(struct call *call, cl_int code, json_t *finding);

#define MISTAKE(...) violation(call, "api-error", __VA_ARGS__)
#define FATAL_MISTAKE(...) WITHHOLD(call, "api-error", __VA_ARGS__)
#define PAST_LIMIT(...) violation(call, "device-limit", __VA_ARGS__)

/* A driver may crash on any broken rule. So the command gets the finding before the call is passed
 * on, and keeps it unless send_call_returned follows. Gives whether there was one to announce. */
bool announce_finding(const struct call *call);

/* Sends the finding of a call that is over, if it has one or has failed. */
void conclude_call(struct call *call);

/* Each file's rules and explanations. */
void add_handle_rules(void), add_pointer_rules(void), add_transfer_rules(void), add_map_rules(void),
    add_version_rules(void), add_context_rules(void), add_queue_rules(void), add_buffer_rules(void),
    add_image_rules(void), add_sampler_rules(void), add_svm_rules(void), add_argument_rules(void),
    add_launch_rules(void), add_build_rules(void), add_program_rules(void), add_sharing_rules(void),
    add_query_rules(void);

/* Explanations that fit any call. */
void explain_released(struct call *call);
void explain_exhaustion(struct call *call);

/* Whether the driver can take `handle` for that type; if not, the call is withheld. `role` is what
 * the message calls it, or NULL for the type's name. */
bool check_handle(struct call *call, enum handle_type type, void *handle, const char *role);

/* Either object may be NULL. */
void check_same_context(struct call *call, const struct object *one, const struct object *other);

/* Whether so many items of that size can be read at `start`; if not, the call is withheld. */
bool check_array(struct call *call, const void *start, size_t count, size_t size, const char *what);

/* The host must have those bytes, for the driver to read or to write. */
void check_host(struct call *call, const void *host, size_t size, bool is_written, cl_int code);
void check_host_fault(struct call *call, struct host_fault fault, bool is_written, cl_int code);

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

void check_migration_flags(struct call *call, cl_mem_migration_flags flags);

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
