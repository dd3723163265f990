/* Follows the making of kernels, and the setting of their arguments. */
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/kernel.h"
#include "layer/objects/svm.h"

static void kernel_made(struct call *call)
{
    track_kernel(call->result,
                 call->function->id == CALL_clCloneKernel ? call_first_object(call) : NULL);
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
    const struct argument set = {.form = args->arg_value ? ARGUMENT_BYTES : ARGUMENT_SIZE_ONLY,
                                 .size = args->arg_size};
    note_argument(call_first_object(call), args->arg_index, set, args->arg_value);
}

/* An extension's function may be given memory that clsan did not see made. */
static void pointer_set(struct call *call, const struct clSetKernelArgSVMPointer_args *args)
{
    const struct argument set = {.form = ARGUMENT_POINTER,
                                 .pointer = args->arg_value,
                                 .setter = (pointer_setter *)call->callee,
                                 .frees_before = svm_freed_count()};
    note_argument(args->objects.kernel, args->arg_index, set, NULL);
    if (!call->function->extension_entry || !set.pointer)
        return;
    HELD struct allocation *allocation = allocation_on_device((uintptr_t)set.pointer);
    HELD struct context *context =
        allocation ? NULL
                   : object_find(&context_class, QUERY(cl_context, clGetKernelInfo, args->kernel,
                                                       CL_KERNEL_CONTEXT));
    if (context)
        context->has_foreign_memory = true;
}

static void setting_made(const struct clSetKernelExecInfo_args *args)
{
    const struct span value = {args->param_value, args->param_value ? args->param_value_size : 0};
    if (args->objects.kernel)
        note_kernel_setting(args->objects.kernel, args->param_name, value);
}

void observe_kernels(void)
{
    ON_SUCCESS(clCreateKernel, kernel_made);
    ON_SUCCESS(clCloneKernel, kernel_made);
    AROUND(clCreateKernelsInProgram, make_all);
    ON_SUCCESS(clSetKernelArg, argument_set);
    ON_SUCCESS(clSetKernelArgSVMPointer, pointer_set);
    ON_SUCCESS(clSetKernelExecInfo, setting_made);
}
