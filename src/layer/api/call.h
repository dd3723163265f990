/* One call of the program's, on its way through the rules. */
#pragma once
#include "finding/finding.h"
#include "layer/objects/blocks.h"
#include "layer/objects/mappings.h"
#include "layer/objects/memory.h"
#include "layer/objects/unseen.h"

enum function {
#define SIGNATURE(name, letters) ID_##name,
#include "layer/api/signatures.h"
#undef SIGNATURE
    FUNCTIONS
};

enum { MOST_PARAMETERS = 14 };

union word {
    size_t number;
    void *pointer;
};

/* The bytes at one end of a transfer, in a memory object or from a host pointer. The box is empty
 * if they are not known, or not all there. */
struct side {
    struct memory *memory;
    char *host;
    struct box box;
};

struct call {
    enum function function;
    size_t offset;              /* of the function in a dispatch table */
    const char *name, *letters; /* see signatures.h; the result's letter is letters[-1] */
    union word arguments[MOST_PARAMETERS];
    void *objects[MOST_PARAMETERS]; /* held, for those that are live handles */
    json_t *finding;                /* the first rule that it breaks */
    cl_int code;                    /* that the specification gives for that, or 0 */
    bool is_withheld;               /* it would crash the driver, and is not passed on */
    bool is_probe;                  /* its failure is an answer, and no mistake */
    bool is_harmless;               /* its finding is only a note */
    bool is_forewarned;             /* see forewarn */
    cl_int status;                  /* the driver's */
    void *result;
    struct side from, to;   /* `from` has the bytes of a map or an unmap */
    struct mapping mapping; /* that it opens or closes, if that has an owner */
    bool is_setting;        /* it is the `setter` of its kernel */
};

#define NUMBER(index) (call->arguments[index].number)
#define POINTER(index) (call->arguments[index].pointer)

/* The argument that has that letter, or zero. */
union word argument_lettered(const struct call *call, char letter);

static inline bool blocks(const struct call *call)
{
    return argument_lettered(call, 'b').number;
}

/* How many bytes the answer to a query takes, or 0 if the driver does not say. */
size_t answer_size(const struct call *call);

/* Says that the call breaks a rule, unless an earlier one was broken, and gives the new finding or
 * NULL. The message follows the function's name. */
json_t *object_to(struct call *call, const char *kind, cl_int code, const char *hint,
                  const char *format, ...) PRINTF_LIKE(5);

/* The same for a call that is then not passed on, even if its finding is an earlier one. */
#define WITHHOLD(call, kind, code, ...) \
    withheld(call, code, object_to(call, kind, code, __VA_ARGS__))
json_t *withheld(struct call *call, cl_int code, json_t *finding);

#define MISTAKE(...) object_to(call, "api-error", __VA_ARGS__)
#define FATAL_MISTAKE(...) WITHHOLD(call, "api-error", __VA_ARGS__)
#define PAST_LIMIT(...) object_to(call, "device-limit", __VA_ARGS__)

/* A driver may crash on any broken rule. So the command gets the finding before the call is passed
 * on, and keeps it unless the call is concluded. */
void forewarn(struct call *call);

/* Sends the finding of a call that is over, if it has one or has failed. */
void conclude_call(struct call *call);

/* Each family has rules that are certain, which come before the driver, and explanations of the
 * driver's refusals, which come after it. */
typedef void rule_family(struct call *call);
rule_family check_handles, check_version, check_pointers, check_context_call, check_queue_call,
    check_buffer_call, check_image_call, check_transfer, check_map, check_svm_call,
    check_program_call, check_argument, check_sharing, check_launch, check_query;
rule_family explain_context_call, explain_queue_call, explain_buffer_call, explain_image_call,
    explain_transfer, explain_svm_call, explain_program_call, explain_launch, explain_build,
    explain_query, explain_handles, explain_exhaustion;

/* These keep what a call has changed, once the driver has had it. */
rule_family follow_map, follow_sharing, follow_queue_call;

/* Whether `handle` is something that the driver cannot take for that letter, and if so objects. */
bool refuse_handle(struct call *call, char letter, void *handle, const char *role);

/* Objects if the two are known to belong to different contexts. */
void refuse_strangers(struct call *call, const struct object *one, const struct object *other);

/* NULL for a platform or a device. */
const struct object_class *class_of_letter(char letter);

/* Remembers where an object was last released, and where making one has failed. */
void note_release(const struct object *object);
void note_failure(const struct call *call);

/* Adds to a finding where the object that had this handle was made and released, if known. */
bool add_history(json_t *finding, const void *handle);

/* Adds to a finding the last call that failed to make an object of that letter, if any. */
void add_failure(json_t *finding, char letter);
