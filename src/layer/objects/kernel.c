#include "layer/objects/kernel.h"

#include "layer/objects/svm.h"
#include "layer/twins/twin.h"
#include "protocol/rewriting.h"

#include <stdlib.h>
#include <utlist.h>

void stand_in_clear(struct stand_in *stand_in)
{
    if (stand_in->handle)
        driver.clReleaseKernel(stand_in->handle);
    object_drop(stand_in->twin);
    text_free(&stand_in->roles);
    text_free(&stand_in->premises);
    text_free(&stand_in->proved);
    text_free(&stand_in->footprints);
    const size_t *required = stand_in->required;
    *stand_in = (struct stand_in){
        stand_in->device, {required[0], required[1], required[2]}, .next = stand_in->next};
}

static void retire(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;
    struct stand_in *stand_in, *next;
    LL_FOREACH_SAFE (kernel->stand_ins, stand_in, next) {
        stand_in_clear(stand_in);
        free(stand_in);
    }
    kernel->stand_ins = NULL;
}

static void destroy(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;
    for (cl_uint i = 0; i < kernel->count; i++) {
        text_free(&kernel->arguments[i].bytes);
        object_drop(kernel->arguments[i].memory);
    }
    free(kernel->arguments);
    json_decref(kernel->signatures);
    text_free(&kernel->name);
    text_free(&kernel->settings);
    text_free(&kernel->setters);
}

const struct object_class kernel_class = {
    .name = "kernel", .size = sizeof(struct kernel), .retire = retire, .destroy = destroy};

static void copy_state(struct kernel *to, const struct kernel *from)
{
    text_add_bytes(&to->settings, from->settings.bytes, from->settings.length);
    for (cl_uint i = 0; i < to->count && i < from->count; i++) {
        const struct argument *argument = &from->arguments[i];
        to->arguments[i] = *argument;
        to->arguments[i].bytes = (struct text){0};
        text_add_bytes(&to->arguments[i].bytes, argument->bytes.bytes, argument->bytes.length);
        object_hold(argument->memory);
    }
}

static cl_kernel track(cl_kernel handle, const struct kernel *original)
{
    if (!handle)
        return NULL;
    HELD struct program *program =
        object_find(&program_class, QUERY(cl_program, clGetKernelInfo, handle, CL_KERNEL_PROGRAM));
    HELD struct kernel *kernel = object_new(&kernel_class, program);
    const cl_uint count = QUERY(cl_uint, clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
    if (!kernel || !(kernel->arguments = calloc(count + 1, sizeof *kernel->arguments)))
        return handle;
    kernel->count = count;
    kernel->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    QUERY_BYTES(&kernel->name, clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
    if (original)
        copy_state(kernel, original);
    object_publish(kernel, handle);
    return handle;
}

static cl_kernel create(cl_program program, const char *name, cl_int *status)
{
    return track(driver.clCreateKernel(program, name, status), NULL);
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *made)
{
    cl_uint own_count = 0;
    made = made || !kernels ? made : &own_count;
    const cl_int status = driver.clCreateKernelsInProgram(program, room, kernels, made);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *made && i < room; i++)
        track(kernels[i], NULL);
    return status;
}

static cl_kernel clone_kernel(cl_kernel handle, cl_int *status)
{
    HELD struct kernel *original = object_find(&kernel_class, handle);
    return track(driver.clCloneKernel(handle, status), original);
}

static void note_argument(cl_kernel handle, cl_uint index, struct argument set, const void *value)
{
    HELD struct kernel *kernel = object_find(&kernel_class, handle);
    if (!kernel || index >= kernel->count)
        return;
    cl_mem memory = NULL;
    if (value && set.size == sizeof(cl_mem))
        memcpy((void *)&memory, value, sizeof(cl_mem));
    set.memory = memory ? object_find(&memory_class, memory) : NULL;
    pthread_mutex_lock(&kernel->lock);
    struct argument *argument = &kernel->arguments[index];
    object_drop(argument->memory);
    set.bytes = argument->bytes;
    set.bytes.length = 0;
    text_add_bytes(&set.bytes, value, value ? set.size : 0);
    *argument = set;
    pthread_mutex_unlock(&kernel->lock);
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value)
{
    const cl_int status = driver.clSetKernelArg(handle, index, size, value);
    const struct argument set = {.form = value ? ARGUMENT_BYTES : ARGUMENT_SIZE_ONLY, .size = size};
    if (status == CL_SUCCESS)
        note_argument(handle, index, set, value);
    return status;
}

cl_int set_pointer_argument(pointer_setter *setter, cl_kernel handle, cl_uint index,
                            const void *pointer)
{
    const cl_int status = setter(handle, index, pointer);
    const struct argument set = {.form = ARGUMENT_POINTER,
                                 .pointer = pointer,
                                 .setter = setter,
                                 .frees_before = svm_freed_count()};
    if (status == CL_SUCCESS)
        note_argument(handle, index, set, NULL);
    return status;
}

static cl_int set_svm_argument(cl_kernel handle, cl_uint index, const void *pointer)
{
    return set_pointer_argument(driver.clSetKernelArgSVMPointer, handle, index, pointer);
}

cl_int replay_argument(const struct argument *argument, cl_kernel to, cl_uint index)
{
    if (argument->form == ARGUMENT_POINTER)
        return argument->setter(to, index, argument->pointer);
    if (argument->bytes.failed)
        return CL_OUT_OF_HOST_MEMORY;
    return driver.clSetKernelArg(to, index, argument->size,
                                 argument->form == ARGUMENT_BYTES ? argument->bytes.bytes : NULL);
}

static cl_int set_setting(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                          const void *value)
{
    const cl_int status = driver.clSetKernelExecInfo(handle, name, size, value);
    HELD struct kernel *kernel = object_find(&kernel_class, handle);
    if (status != CL_SUCCESS || !kernel)
        return status;
    struct text kept = {0};
    pthread_mutex_lock(&kernel->lock);
    for (struct span list = span_of(&kernel->settings), key; fields_take(&list, &key);) {
        const struct span old = fields_next(&list);
        if (memcmp(key.bytes, &name, sizeof name) != 0) {
            fields_add(&kept, key);
            fields_add(&kept, old);
        }
    }
    fields_add(&kept, (struct span){(const char *)&name, sizeof name});
    fields_add(&kept, (struct span){value, value ? size : 0});
    text_free(&kernel->settings);
    kernel->settings = kept;
    pthread_mutex_unlock(&kernel->lock);
    return status;
}

void replay_settings(const struct kernel *kernel, cl_kernel to)
{
    for (struct span list = span_of(&kernel->settings), key; fields_take(&list, &key);) {
        const struct span value = fields_next(&list);
        struct text aligned = {0};
        cl_kernel_exec_info name;
        memcpy(&name, key.bytes, sizeof name);
        text_add_bytes(&aligned, value.bytes, value.length);
        driver.clSetKernelExecInfo(to, name, aligned.length, aligned.bytes);
        text_free(&aligned);
    }
}

COUNT_REFERENCES(kernel, cl_kernel, Kernel)

void hook_kernels(cl_icd_dispatch *table)
{
    table->clCreateKernel = create;
    table->clCreateKernelsInProgram = create_all;
    table->clCloneKernel = clone_kernel;
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_svm_argument;
    table->clSetKernelExecInfo = set_setting;
    table->clRetainKernel = retain_kernel;
    table->clReleaseKernel = release_kernel;
}
