/* Puts a fault that a twin recorded into the user's names and numbers.
 *
 * The words come with the twin, as a message for each fault of each site. Most are templates, and
 * need nothing here. One that needs logic names a function in wording.c's table. */
#pragma once
#include "device/records.h"
#include "layer/objects/memory.h"
#include "layer/objects/svm.h"
#include "layer/shadows/byte_set.h"
#include "protocol/manifest.h"
#include "protocol/numbers.h"

/* What a pointer or an image argument was at the launch. */
struct faulty_argument {
    const struct parameter *parameter;   /* NULL if the record names no argument */
    const struct memory *memory;         /* or NULL */
    const struct allocation *allocation; /* or NULL */
    struct memory_facts facts;
    uint64_t word;
    int64_t race_shadow_start; /* counted from the argument's own start */
    struct byte_range read;    /* what the launch may read of the whole buffer or allocation */
};

struct fault {
    const struct manifest *manifest;
    const char *kernel;
    const struct range *range;
    const struct clsan_fault_buffer *buffer;
    const struct clsan_record *record; /* one of its own */
    unsigned long long count;          /* the record's, when it was looked at */
    const struct site *site;
    const struct fault_message *message;
    struct faulty_argument argument;
};

static inline bool is_race(const struct fault *fault)
{
    return fault->message->group == GROUP_RACE;
}

/* Fills in the site and the message from the record. False if it names none, as it may where a
 * kernel has written over it. */
bool identify_fault(struct fault *fault);

/* A finding with all but its count and the host's stack; or NULL if there is none to tell. */
json_t *describe_fault(const struct fault *fault);

/* For a record of kind "unset-copy", which is no fault: an object with its "source". */
json_t *places_of_unset_copy(const struct fault *fault);

/* Adds the place of a site to a finding, with a few words to put under it. */
void add_site_source(json_t *finding, const struct site *site, const char *format, ...)
    PRINTF_LIKE(3);

/* Names a record's work-item as the finding's own. */
void name_item(json_t *finding, const struct range *range, size_t item);
