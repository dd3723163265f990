/* What the wordings of checks have to work with, and the wordings that are no templates. */
#pragma once
#include "layer/wording/wording.h"

/* The object that a record names. */
struct subject {
    struct text name;                    /* as a sentence has it: "`picture`" */
    const struct named_object *variable; /* or NULL */
    enum space space;                    /* of that, or of the argument; else SPACES */
    bool is_named;                       /* in the finding, which then gets a note on it */

    /* A wording sets these if the record's `where` is a place in the object. */
    int64_t size, start; /* `where` counts from `start` */
    const char *array;   /* if it counts the elements of that, and not bytes */
};

struct subject subject_of(const struct fault *fault);

/* Adds a note that says what the subject is, and where it was made. */
void introduce(json_t *finding, const struct fault *fault, const struct subject *subject);

/* Adds which work-items had the fault, and where in its object: the "map" of docs/reports.md. */
void add_map(json_t *finding, const struct fault *fault, const struct subject *subject);

/* Of the fault's kind and severity. Its message begins with the kernel's name. */
json_t *kernel_finding(const struct fault *fault, const char *format, ...) PRINTF_LIKE(2);

/* The site whose number is the record's first value. */
const struct site *other_site(const struct fault *fault);

/* Of a race: the site that is not the record's own. */
const struct site *second_race_site(const struct fault *fault);

/* Of a coordinate that is outside its image. */
unsigned axis_of(const struct fault *fault);
float coordinate_of(const struct fault *fault);

/* Of an access that is outside its object. */
bool is_on_null_argument(const struct fault *fault);

/* How many variables, functions and macros the text of an access's index names. */
size_t names_in_subscript(const struct site *site);

/* Whether the indices of two accesses are written the same; and whether they have the same names,
 * and at least one, as `a[4 * i]` and `b[4 * i + 1]` do. */
bool is_same_subscript(const struct site *one, const struct site *other);
bool is_indexed_alike(const struct site *one, const struct site *other);

/* "reads", "writes" or "updates". */
const char *verb_of(const struct fault *fault);

/* The global ids of a record's work-item, as numbers and as text. */
void unfold_item(const struct range *range, size_t item, size_t ids[3]);
void add_ids(struct text *out, const struct range *range, size_t item);

/* Appends "64x16". */
void add_sizes(struct text *out, const size_t sizes[3], size_t count);

typedef json_t *wording(const struct fault *fault, struct subject *subject);

wording describe_outside, describe_index, describe_misaligned, describe_forbidden;
wording describe_coordinate, describe_pixels;
wording describe_race;

/* Makes an error of a race that was taken for a hand-off, if none can follow its first access. */
void judge_hand_off(struct fault *fault);

wording describe_unset;

/* Fills in a message's templates. These fields stand for facts, and all else is text:
 *
 *   {operation} {operand} {type}  the site's
 *   {line}       the site's line
 *   {other}      the operation of the site whose number is the record's first value
 *   {object}     the object that the record names
 *   {lane}       the record's `object`, for a check that keeps a lane there
 *   {0} {1} {2}  its `where`, `extent` and `base`, as the site's `value_types` say
 *   {rounded}    the first, in a floating type with as many significant bits as the site's `detail`
 */
wording describe_by_template;
