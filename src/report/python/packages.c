#include "report/python/packages.h"

#include "finding/finding.h"
#include "report/python/frames.h"

/* Its buffers and programs are those of whoever calls it. */
#define BINDING "pyopencl"

/* Kinds that the contents or the size of a buffer can cause, and those that any value can. */
#define KINDS_OF_BUFFERS "out-of-bounds misaligned access-flags image-access uninitialized-read"
#define KINDS_OF_VALUES "arithmetic nan-origin overflow precision-loss"

/* Appends the package of the innermost Python that does more than pass the source on. */
static bool add_builder(struct text *name, const json_t *made_at)
{
    EACH_ITEM (frame, made_at) {
        const char *file = string_at(frame, "file");
        SCOPED struct text package = {0};
        if (!*file || ends_with(file, "/" BINDING "/__init__.py") ||
            ends_with(file, "/" BINDING "/cache.py"))
            continue;
        if (!add_package_of_frame(&package, made_at, frame_index))
            return false;
        if (!word_in(text_string(&package), "python generated")) {
            text_add(name, text_string(&package));
            return true;
        }
    }
    return false;
}

/* A package's own buffer is one that it made during the very call from the user's code that
 * launches the kernel; or in a constructor beside the method that does so. Any other has been in
 * the user's hands. */
static bool is_packages_buffer(const json_t *made_at, const json_t *launched_at,
                               const char *package)
{
    const size_t maker = first_own_python_frame(made_at),
                 user = first_own_python_frame(launched_at);
    const json_t *making = json_array_get(made_at, maker - 1),
                 *launching = json_array_get(launched_at, user - 1);
    const char *file = string_at(making, "file"), *function = string_at(making, "function");
    if (!*file || strcmp(file, string_at(launching, "file")) != 0)
        return false;
    if (strcmp(function, "__init__") == 0 && strcmp(package, BINDING) != 0)
        return true;
    return strcmp(function, string_at(launching, "function")) == 0 &&
           json_equal(json_array_get(made_at, maker), json_array_get(launched_at, user));
}

static bool may_be_of_arguments(const json_t *finding, const char *package)
{
    const char *kind = string_at(finding, "kind");
    EACH_ITEM (note, word_in(kind, KINDS_OF_BUFFERS) ? json_object_get(finding, "notes") : NULL)
        if (json_object_get(note, "stack") &&
            !is_packages_buffer(json_object_get(note, "stack"), json_object_get(finding, "stack"),
                                package))
            return true;
    return word_in(kind, KINDS_OF_VALUES);
}

/* A call that fails, as a build does, is the caller's concern. */
static bool is_in_a_kernel(const json_t *finding)
{
    return strcmp(string_at(finding, "verb"), "launched") == 0 && items_at(finding, "source") &&
           !word_in(string_at(finding, "kind"), "kernel-argument kernel-hang");
}

void blame_package(json_t *finding, const json_t *made_at, const json_t *paths)
{
    SCOPED struct text package = {0}, ignored = {0};
    if (!is_in_a_kernel(finding) || !add_builder(&package, made_at))
        return;
    EACH_ITEM (path, paths)
        if (!add_package_name(&ignored, json_string_value(path)))
            return;
    const char *name = text_string(&package);
    if (may_be_of_arguments(finding, name)) {
        finding_add_note(finding, NULL, "the kernel is %s's; check the arguments that it is given",
                         name);
        return;
    }
    finding_set(finding, "package", "%s", name);
    finding_add_note(finding, NULL, "the kernel comes from the installed package %s", name);
}
