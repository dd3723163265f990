/* This process's place in a job of Open MPI, MPICH, Slurm and the like. */
#pragma once
#include "base/text.h"

/* -1 outside a job. */
long long job_rank(void);

/* Appends a path with %r, %p, %h and %% filled in. */
void add_expanded(struct text *out, const char *path);

/* Whether the path is another for each rank on one host. */
bool differs_by_rank(const char *path);
