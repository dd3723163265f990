/* Puts clsan's functions into the import tables of the program's modules, present and future. The
 * system's core libraries and clsan's own are left as they are, so a replacement may call the
 * function that it replaces by its name. */
#pragma once
#include <stdbool.h>

/* For a function of kernel32's, by whichever library or API set it is imported. */
struct hook {
    const char *name;
    void *replacement;
    void **original;        /* if set, it gets kernel32's function */
    bool is_also_looked_up; /* GetProcAddress gives the replacement too */
};

/* The list ends in a NULL name, and must last. All are added before patch_modules. */
void hook_imports(const struct hook *list);

/* To be called once, under the lock of the system's loader. */
void patch_modules(void);
