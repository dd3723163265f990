/* What can be known before the launch about where pointers point: which regions one may reach,
 * whether it may have lost its provenance, and how many bytes from it on are certainly inside a
 * named variable. Accesses within those bytes need no check. The order of statements is ignored. */
#pragma once
#include "rewrite/tree/tree.h"

/* Fills in the facts of every variable and function, and the program's `lost_spaces`. */
void find_pointer_facts(struct program *program);

/* Of an expression whose value is a pointer. */
struct pointer_facts pointer_facts_of(struct node *pointer);

/* Of an lvalue's address. */
struct pointer_facts address_facts_of(struct node *lvalue);

/* Whether `bytes` bytes, `offset` past the pointer, are certainly valid and aligned. */
bool is_proved(struct pointer_facts facts, long long offset, long long bytes, long long align);

/* Whether a built-in's result points where its first argument does. */
bool passes_pointer_on(const struct node *call);

/* The greatest power of two, up to `align`, that divides `offset`. */
long long align_at(long long align, long long offset);

/* What may be reached through a pointer, or as an lvalue: see device/shadows.h. */
uint64_t regions_of(const struct program *program, struct node *pointer);
uint64_t regions_of_lvalue(const struct program *program, struct node *lvalue);
uint64_t argument_region(size_t index);
uint64_t regions_of_image(const struct node *argument);

/* The regions that a program may read, and those that it may write. */
struct reached_regions {
    uint64_t read, written;
};

struct reached_regions reached_regions(const struct program *program);
