/* What symbolic execution notes of a node, each time that it comes to it. */
#pragma once

enum visit_kind {
    VISIT_ROOT,     /* of `*p`, `p[i]` or `p->name`: the address of what the pointer leads to */
    VISIT_ARGUMENT, /* of a built-in's pointer: the first address that it reaches */
    VISIT_TEXEL,    /* of a write to an image: its address, as if the texels lay packed */
    VISIT_INDEX,    /* of an index into an array or a vector: its term, as the address's offset */
    VISIT_DIVISOR,  /* the same */
    VISIT_KINDS
};
