/* See os/linux/shim.h. */
#include "os/linux/shim.h"
#include "inject/any_function.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

typedef cl_int init_function(cl_uint, const cl_icd_dispatch *, cl_uint *, const cl_icd_dispatch **);

static cl_icd_dispatch original;
static const cl_icd_dispatch *top = &original;

static void stack_layer(void)
{
    cl_uint count;
    void *loader = dlopen(ORIGINAL_LOADER, RTLD_LAZY | RTLD_LOCAL);
    if (!loader)
        return;
#define FUNCTION(name) original.name = (__typeof__(original.name))dlsym(loader, #name);
#include "inject/functions.gen.h"
#undef FUNCTION
    void *layer = dlopen(OWN_LAYER, RTLD_LAZY | RTLD_LOCAL);
    init_function *init = layer ? (init_function *)dlsym(layer, "clInitLayer") : NULL;
    if (init)
        init(sizeof original / sizeof(void *), &original, &count, &top);
}

/* Without the shim, the dynamic linker would have ended the program in the same way. */
static any_function *find(size_t offset, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, stack_layer);
    if (!*(void *const *)((const char *)&original + offset)) {
        fprintf(stderr, "clsan: the OpenCL loader has no function %s\n", name);
        _exit(127);
    }
    return *(any_function *const *)((const char *)top + offset);
}

#define FUNCTION(name)                                                                 \
    __attribute__((visibility("default"))) any_function forward_##name __asm__(#name); \
    void *forward_##name(ANY_PARAMETERS)                                               \
    {                                                                                  \
        return find(offsetof(cl_icd_dispatch, name), #name)(ANY_ARGUMENTS);            \
    }
#include "inject/functions.gen.h"
