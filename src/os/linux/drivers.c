#include "os/drivers.h"

#include "os/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

typedef void visitor(const char *entry, const char *library, const char *reason);

const struct os_driver_advice os_driver_advice = {
    .no_device = "install your device's driver, or PoCL for the CPU (pocl-opencl-icd on Debian "
                 "and Ubuntu); check OCL_ICD_VENDORS if it is set, which for the CUDA toolkit's "
                 "loader must end in a slash",
    .hiding = "give OCL_ICD_VENDORS a folder with only the others' .icd files",
    .no_layer =
        "install ocl-icd 2.3 or later, and put its libOpenCL.so.1 first in LD_LIBRARY_PATH"};

double os_watchdog_seconds(void)
{
    return 0;
}

static void try_library(const char *entry, const char *library, visitor *visit)
{
    void *driver = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (!driver)
        visit(entry, library, dlerror());
    else if (!dlsym(driver, "clGetExtensionFunctionAddress"))
        visit(entry, library, "it is not an OpenCL driver");
}

/* A vendor file has the library's name on its one line. */
static void try_file(const char *path, visitor *visit)
{
    char library[OS_PATH_BYTES] = "";
    const int stream = os_open(path, OS_TO_READ);
    const bool is_read = stream >= 0 && os_read(stream, library, sizeof library - 1) >= 0;
    os_close(stream);
    library[strcspn(library, "\n")] = '\0';
    if (!is_read || !*library)
        visit(path, "", is_read ? "the file names no library" : strerror(errno));
    else if (strchr(library, '\r'))
        visit(path, "", "its line ends in a carriage return, which counts as part of the name");
    else
        try_library(path, library, visit);
}

static bool is_vendor_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".icd") == 0;
}

static void try_in_folder(const char *folder, const char *name, visitor *visit)
{
    char path[OS_PATH_BYTES];
    snprintf(path, sizeof path, "%s%s%s", folder, *os_file_name(folder) ? "/" : "", name);
    if (is_vendor_file(name))
        try_file(path, visit);
}

/* As ocl-icd has it, OCL_ICD_VENDORS is a folder, a vendor file or a library. */
void os_try_drivers(visitor *visit)
{
    const char *chosen = getenv("OCL_ICD_VENDORS"), *moved = getenv("OPENCL_VENDOR_PATH");
    const char *usual = moved && *moved ? moved : "/etc/OpenCL/vendors";
    const char *folder = chosen && *chosen ? chosen : usual;
    if (!chosen || !*chosen || os_path_is(chosen, OS_FOLDER | OS_READABLE))
        OS_EACH_NAME (name, folder)
            try_in_folder(folder, name, visit);
    else if (!is_vendor_file(chosen))
        try_library("OCL_ICD_VENDORS", chosen, visit);
    else if (strchr(chosen, '/') || os_path_is(chosen, OS_EXISTS))
        try_file(chosen, visit);
    else
        try_in_folder(usual, chosen, visit);
}
