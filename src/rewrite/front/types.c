/* Turns libclang's types into the tree's. */
#include "rewrite/front/cursors.h"

/* A struct whose fields are still to be listed. They wait until no type is half made, since a field
 * may lead back to one. */
struct record {
    CXType clang;
    struct list *fields;
};

static struct list unfilled;

static const struct {
    const char *name;
    enum CXTypeKind clang;
    enum type_kind kind;
    bool is_signed;
} scalars[] = {
    {"void", CXType_Void, TYPE_VOID, false},
    {"bool", CXType_Bool, TYPE_INTEGER, false},
    {"char", CXType_Char_S, TYPE_INTEGER, true},
    {"signed char", CXType_SChar, TYPE_INTEGER, true},
    {"uchar", CXType_UChar, TYPE_INTEGER, false},
    {"short", CXType_Short, TYPE_INTEGER, true},
    {"int", CXType_Int, TYPE_INTEGER, true},
    {"ushort", CXType_UShort, TYPE_INTEGER, false},
    {"uint", CXType_UInt, TYPE_INTEGER, false},
    {"long", CXType_Long, TYPE_INTEGER, true},
    {"ulong", CXType_ULong, TYPE_INTEGER, false},
    {"half", CXType_Half, TYPE_FLOAT, true},
    {"float", CXType_Float, TYPE_FLOAT, true},
    {"double", CXType_Double, TYPE_FLOAT, true},
    {"long long", CXType_LongLong, TYPE_INTEGER, true},
    {"unsigned long long", CXType_ULongLong, TYPE_INTEGER, false},
};

/* libclang gives Clang's own numbers for the address spaces. */
static enum space space_of(CXType type)
{
    static const enum space spaces[] = {SPACE_PRIVATE,  SPACE_GLOBAL,  SPACE_LOCAL,
                                        SPACE_CONSTANT, SPACE_PRIVATE, SPACE_GENERIC};
    const unsigned number = type.kind == CXType_Invalid ? 0 : clang_getAddressSpace(type);
    return number < COUNT_OF(spaces) ? spaces[number] : SPACE_GLOBAL;
}

static bool is_in_function(CXCursor declaration)
{
    for (CXCursor at = declaration; clang_isDeclaration(at.kind);
         at = clang_getCursorLexicalParent(at))
        if (at.kind == CXCursor_FunctionDecl)
            return true;
    return false;
}

/* Takes off typedefs. One of the user's with an attribute, such as `aligned`, gives the name. */
static CXType take_typedefs(CXType sugared, struct type *type)
{
    while (sugared.kind == CXType_Elaborated || sugared.kind == CXType_Typedef) {
        if (sugared.kind == CXType_Elaborated) {
            sugared = clang_Type_getNamedType(sugared);
            continue;
        }
        const CXCursor declaration = clang_getTypeDeclaration(sugared);
        const char *name = name_at(declaration);
        type->shown = type->shown ? type->shown : name;
        if (!type->name && clang_Cursor_hasAttrs(declaration) &&
            clang_Location_isFromMainFile(clang_getCursorLocation(declaration))) {
            type->name = name;
            type->is_local = is_in_function(declaration);
        }
        sugared = clang_getTypedefDeclUnderlyingType(declaration);
    }
    return sugared;
}

/* The element's qualifiers are those of the whole array. */
static const struct type *array_element(const struct type *array, const struct type *element)
{
    struct type *qualified = COPY_OF(*element);
    qualified->space = array->space;
    qualified->is_const |= array->is_const;
    qualified->is_volatile |= array->is_volatile;
    if (qualified->kind == TYPE_ARRAY)
        qualified->element = array_element(qualified, qualified->plain->element);
    return qualified;
}

static const char *unqualified_spelling(CXType type)
{
    return keep_string(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
}

/* Fills in what depends on the kind, and gives the type's own name. */
static const char *describe(struct type *type, CXType plain, CXType written)
{
    switch (plain.kind) {
    case CXType_Pointer:
        type->kind = TYPE_POINTER;
        type->element = type_of(clang_getPointeeType(written));
        return NULL;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
        type->kind = TYPE_ARRAY;
        type->length = plain.kind == CXType_ConstantArray ? clang_getArraySize(plain) : 0;
        type->element = array_element(type, type_of(clang_getArrayElementType(written)));
        return NULL;
    case CXType_Vector:
    case CXType_ExtVector:
        type->kind = TYPE_VECTOR;
        type->length = clang_getNumElements(plain);
        type->element = type_of(clang_getElementType(plain));
        return arena_format("%s%lld", type->element->name, type->length);
    case CXType_Atomic:
        type->kind = TYPE_ATOMIC;
        type->element = type_of(clang_Type_getValueType(plain));
        return arena_format("atomic_%s", type->element->name);
    case CXType_Enum:
        type->kind = TYPE_INTEGER;
        type->is_enum = true;
        return type_of(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(plain)))->name;
    case CXType_Record:
        type->kind = TYPE_RECORD;
        type->is_union = clang_getTypeDeclaration(plain).kind == CXCursor_UnionDecl;
        type->fields = NEW(struct list);
        list_add(&unfilled, NEW_WITH(struct record, plain, type->fields));
        type->is_local |= !type->name && is_in_function(clang_getTypeDeclaration(plain));
        return unqualified_spelling(plain);
    case CXType_OCLSampler:
        type->kind = TYPE_SAMPLER;
        return "sampler_t";
    default:
        break;
    }
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (scalars[i].clang == plain.kind) {
            type->kind = scalars[i].kind;
            type->is_signed = scalars[i].is_signed;
            type->is_bool = plain.kind == CXType_Bool;
            return scalars[i].name;
        }
    }
    if (plain.kind >= CXType_OCLImage1dRO && plain.kind <= CXType_OCLImage3dRW) {
        type->kind = TYPE_IMAGE;
        type->image_access = plain.kind >= CXType_OCLImage1dRW   ? IMAGE_READ_WRITE
                             : plain.kind >= CXType_OCLImage1dWO ? IMAGE_WRITE_ONLY
                                                                 : IMAGE_READ_ONLY;
    }
    return plain.kind == CXType_Invalid ? "void" : unqualified_spelling(plain);
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData fields)
{
    const bool is_anonymous =
        clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(clang_getCursorType(cursor)));
    list_add(fields, NEW_WITH(struct field, is_anonymous ? "" : name_at(cursor),
                              clang_Cursor_getOffsetOfField(cursor) / 8, type_at(cursor)));
    return CXVisit_Continue;
}

const struct type *type_of(CXType sugared)
{
    static struct map known;
    static int depth;
    void **slot = map_slot(&known, (const void *)sugared.data, sizeof sugared.data);
    if (*slot)
        return *slot;
    struct type *type = *slot = NEW(struct type);
    const CXType plain = clang_getCanonicalType(sugared);
    depth++;
    type->plain = plain.kind == CXType_Invalid ? type : type_of(plain);
    const CXType written = take_typedefs(sugared, type);
    const long long size = clang_Type_getSizeOf(sugared), align = clang_Type_getAlignOf(sugared);
    type->size = size > 0 ? size : 0;
    type->align = align > 0 ? align : 1;
    type->space = space_of(plain);
    type->is_const = clang_isConstQualifiedType(plain);
    type->is_volatile = clang_isVolatileQualifiedType(plain);
    const char *name = describe(type, plain, written.kind == plain.kind ? written : plain);
    type->name = type->name ? type->name : name;
    if (!type->name)
        type->is_local = type->element->is_local;
    if (!type->shown && name)
        type->shown = strstr(name, OURS) ? "struct" : name;
    else if (!type->shown)
        type->shown = type->kind == TYPE_ARRAY ? "row" : "pointer";
    if (depth == 1) {
        LIST_EACH (const struct record, record, unfilled)
            clang_Type_visitFields(record->clang, add_field, record->fields);
        unfilled = (struct list){0};
    }
    depth--;
    return type;
}
