/* Gives include/clsan.h the function that it asks for. */
#include "layer/call/call.h"
#include "layer/shadows/annotate.h"

static void give_annotator(struct call *call,
                           const struct clGetExtensionFunctionAddressForPlatform_args *args)
{
    if (args->func_name && strcmp(args->func_name, CLSAN_ANNOTATE_NAME) == 0)
        call->result = (void *)annotate;
}

void observe_annotations(void)
{
    AFTER(clGetExtensionFunctionAddressForPlatform, give_annotator);
}
