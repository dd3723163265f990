/* The types of OpenCL C, as far as the checks need them. */
#pragma once
#include "protocol/manifest.h"
#include "rewrite/util/arena.h"

enum type_kind {
    TYPE_OTHER,
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_ATOMIC,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_IMAGE,
    TYPE_SAMPLER
};

struct type {
    enum type_kind kind;
    enum space space; /* where a value of this type lives */
    bool is_const, is_volatile, is_signed, is_bool, is_enum, is_union;
    bool is_local;              /* named by a declaration inside a function */
    const char *name;           /* in the twin, unqualified; NULL for a plain pointer or array */
    const char *shown;          /* as the user knows it */
    long long size, align;      /* 0 where there is none */
    long long length;           /* of a vector or an array; 0 where there is none */
    const struct type *element; /* of a vector, an atomic, a pointer or an array */
    const struct type *plain;   /* the same without typedefs */
    struct list *fields;        /* of a struct or a union */
    enum { IMAGE_READ_ONLY, IMAGE_WRITE_ONLY, IMAGE_READ_WRITE } image_access;
};

struct field {
    const char *name; /* empty if it is anonymous */
    long long offset;
    const struct type *type;
};

/* For what the rewriter adds, which needs only their names. */
extern const struct type void_type, bool_type, int_type, uint_type, long_type, ulong_type;

const struct type *named_type(const char *name);
const struct type *array_of(const struct type *element, size_t length);
const struct type *pointer_to(const struct type *element);

/* A pointer to an unqualified `element` in that space. */
const struct type *pointer_into(enum space space, const struct type *element);

/* Pointers, images and samplers: the values that have a provenance. */
bool has_provenance(const struct type *type);

/* That of a vector's lanes; any other type is its own. */
const struct type *lane_type(const struct type *type);

/* A scalar or a vector of that kind. */
bool is_made_of(const struct type *type, enum type_kind kind);

/* A number, or a vector of them. */
bool is_arithmetic(const struct type *type);

/* Whether a type is a pointer, or has one among its members or elements. */
bool holds_pointer(const struct type *type);

/* What is left when all array dimensions are taken off. */
const struct type *innermost(const struct type *type);

/* A declaration of `declarator`, which may be empty, without the type's own qualifiers. */
const char *spell(const struct type *type, const char *declarator);
