/* The names of OpenCL's constants. scripts/generate_constants.py writes the tables, each of which
 * ends with a row that has no name. */
#pragma once

extern const struct enumerant {
    unsigned value;
    const char *name;
} enumerants[];

extern const struct flag_name {
    const char *type; /* such as "cl_mem_flags" */
    unsigned bit;
    const char *name;
} flag_names[];
