/* OpenCL's error codes, in words. The build takes them from docs/error-codes.md. */
#pragma once

struct code {
    int number;
    const char *name, *meaning;
};

/* The list ends with one that has no name. */
extern const struct code codes[];

/* For a number that is not listed, it gives one that says so. */
const struct code *code_numbered(int number);
