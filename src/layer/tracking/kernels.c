/* Follows the making of kernels, and the setting of their arguments. */
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/kernel.h"

static void kernel_made(struct call *call)
{
    track_kernel(call->result, NULL);
}

static void kernel_cloned(struct call *call, const struct clCloneKernel_args *args)
{
    track_kernel(call->result, args->objects.source_kernel);
}

static void make_all(struct call *call, const struct clCreateKernelsInProgram_args *given)
{
    struct clCreateKernelsInProgram_args args = *given;
    cl_uint own_count = 0;
    if (args.kernels && !args.num_kernels_ret)
        args.num_kernels_ret = &own_count;
    call_continue_with(call, &args);
    if (call->status != CL_SUCCESS || !args.kernels)
        return;
    for (cl_uint i = 0; i < *args.num_kernels_ret && i < args.num_kernels; i++)
        track_kernel(args.kernels[i], NULL);
}

static void argument_set(struct call *call, const struct clSetKernelArg_args *args)
{
    (void)call;
    if (args->objects.kernel)
        note_argument(args->objects.kernel, args->arg_index, args->arg_size, args->arg_value);
}

/* All functions that set a pointer have the same parameters. */
static void pointer_set(struct call *call)
{
    const struct call_parameter *parameters = call->function->parameters;
    struct kernel *kernel = call_object(call, &parameters[0]);
    if (kernel)
        note_pointer_argument(kernel, (cl_uint)call_number(call, &parameters[1]),
                              call_pointer(call, &parameters[2]), (pointer_setter *)call->callee);
}

static void foreign_pointer_set(struct call *call)
{
    cl_kernel kernel = call_pointer(call, call->function->parameters);
    HELD struct context *context =
        object_find(&context_class, QUERY(cl_context, clGetKernelInfo, kernel, CL_KERNEL_CONTEXT));
    if (context)
        context->has_foreign_memory = true;
    pointer_set(call);
}

static void setting_made(struct call *call, const struct clSetKernelExecInfo_args *args)
{
    (void)call;
    const struct span value = {args->param_value, args->param_value ? args->param_value_size : 0};
    if (args->objects.kernel)
        note_kernel_setting(args->objects.kernel, args->param_name, value);
}

void observe_kernels(void)
{
    ON_SUCCESS(clCreateKernel, kernel_made);
    ON_SUCCESS(clCloneKernel, kernel_cloned);
    AROUND(clCreateKernelsInProgram, make_all);
    ON_SUCCESS(clSetKernelArg, argument_set);
    ON_SUCCESS(clSetKernelArgSVMPointer, pointer_set);
    ON_SUCCESS(clSetKernelArgMemPointerINTEL, foreign_pointer_set);
    ON_SUCCESS(clSetKernelArgSVMPointerARM, foreign_pointer_set);
    ON_SUCCESS(clSetKernelArgDevicePointerEXT, foreign_pointer_set);
    ON_SUCCESS(clSetKernelExecInfo, setting_made);
}
