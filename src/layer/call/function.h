/* What is known of each OpenCL function and its parameters, for code that serves many at once. */
#pragma once
#include "layer/call/functions.gen.h"
#include "layer/call/transfer.h"

extern const struct handle_facts {
    const struct object_class *class; /* NULL for a platform or a device, which have no objects */
    cl_int invalid;                   /* CL_INVALID_CONTEXT and its like */
} handle_types[HANDLE_TYPE_COUNT];

#define class_of_handle(type) (handle_types[type].class)

enum { MOST_PARAMETERS = 16 };

enum role {
    ROLE_VALUE,     /* a number or flags */
    ROLE_HANDLE,    /* of a type in `enum handle_type` */
    ROLE_LIST,      /* of handles; the parameter before it is their count */
    ROLE_WAIT_LIST, /* the same, of events that the call or its command waits for */
    ROLE_BLOCKING,  /* whether the call returns only when its command is complete */
    ROLE_QUERY,     /* what a clGet…Info asks; the last three parameters take the answer */
    ROLE_DATA,      /* a pointer that only the function's own rules can judge */
    ROLE_OPTIONAL,  /* a pointer to the host's memory, or NULL */
    ROLE_REQUIRED,  /* a pointer to the host's memory */
    ROLE_TRIPLE,    /* a pointer to three sizes */
    ROLE_CALLBACK,  /* a function of the program's, or NULL */
    ROLE_EVENT,     /* where the command's event goes, or NULL */
    ROLE_ERRCODE,   /* where the status goes, or NULL */
    ROLE_COUNT,
    FIRST_POINTER_ROLE = ROLE_OPTIONAL /* of those that lead into the host's memory */
};

struct call_parameter {
    const char *name, *type; /* as the specification has them */
    enum role role;
    enum handle_type handle; /* that it is, or is a list of */
    unsigned short size;
    unsigned short offset;        /* in the function's struct of arguments */
    unsigned short object_offset; /* of its member of `objects` there, or 0 */
};

struct function {
    const char *name;
    enum function_id id; /* for an alias, that of the function whose arguments and hooks it has */
    enum { RETURNS_STATUS, RETURNS_HANDLE, RETURNS_POINTER, RETURNS_NOTHING } returns;
    enum handle_type makes; /* that it returns */
    unsigned version;       /* of OpenCL that added it, such as 120; 0 for the first */
    void (*name_sides)(const void *args, struct transfer *); /* fills what the program gave */
    const struct call_parameter *parameters;
    enum transfer_kind transfer;
    bool enqueues;                  /* a command, in the queue that is its first parameter */
    bool retains, releases;         /* the object that is its parameter */
    const struct function *records; /* the command that it adds to a command buffer, or NULL */
    bool is_early; /* it is the form that cl_khr_command_buffer has before revision 0.9.5 */
    unsigned char parameter_count;
    unsigned char first_with[ROLE_COUNT]; /* see parameter_with */
    size_t args_size;
    size_t table_offset;            /* in a cl_icd_dispatch, unless it is an extension's */
    any_function *extension_entry;  /* for one that is fetched by name, and else NULL */
    void (*pass_on)(struct call *); /* calls the call's `callee` with its arguments */
};

/* The aliases come after the first FUNCTION_COUNT. A call has the row that the program called. */
extern const struct function functions[ROW_COUNT];

#define EACH_ROW(at) for (const struct function *at = functions; at < functions + ROW_COUNT; at++)
#define row_of(function) ((enum function_id)((function) - functions))

#define EACH_FUNCTION(at) \
    for (const struct function *at = functions; at < functions + FUNCTION_COUNT; at++)

/* In a condition on a `function`. */
#define IS(name) (function->id == CALL_##name)
#define IS_LAUNCH (IS(clEnqueueNDRangeKernel) || IS(clEnqueueTask))
#define IS_USM_ALLOCATION \
    (IS(clHostMemAllocINTEL) || IS(clDeviceMemAllocINTEL) || IS(clSharedMemAllocINTEL))
#define IS_BUILD (IS(clBuildProgram) || IS(clCompileProgram))

#define EACH_PARAMETER(at, function)                               \
    for (const struct call_parameter *at = (function)->parameters; \
         at < (function)->parameters + (function)->parameter_count; at++)

/* The function's first parameter that has the role, or NULL. */
static inline const struct call_parameter *parameter_with(const struct function *function,
                                                          enum role role)
{
    return function->first_with[role] ? &function->parameters[function->first_with[role] - 1]
                                      : NULL;
}

static inline const struct call_parameter *last_parameter(const struct function *function)
{
    return &function->parameters[function->parameter_count - 1];
}

/* As parameter_with, for a name, and for a handle or a list of that type. They search. */
const struct call_parameter *parameter_named(const struct function *function, const char *name);
const struct call_parameter *parameter_of_type(const struct function *function,
                                               enum handle_type type);
