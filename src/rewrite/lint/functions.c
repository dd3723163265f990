/* What a unit's functions ask of a device, and of its linker. */
#include "limits/profile.h"
#include "rewrite/lint/lint.h"
#include "rewrite/tree/types.h"

#include <stdlib.h>
#include <string.h>

struct survey {
    struct unit *unit;
    struct list functions; /* of cursors: every declaration */
    struct map called;
    long long local_bytes;
    json_t *remarks;
};

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct survey *survey = data;
    (void)parent;
    if (token_of(survey->unit, cursor) < 0)
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_FunctionDecl) {
        CXCursor *kept = NEW(CXCursor);
        *kept = cursor;
        list_add(&survey->functions, kept);
    } else if (cursor.kind == CXCursor_CallExpr) {
        const char *name = keep_string(clang_getCursorSpelling(cursor));
        *map_slot(&survey->called, name, strlen(name)) = survey;
    }
    return CXChildVisit_Recurse;
}

static struct survey survey_of(struct unit *unit, json_t *remarks)
{
    struct survey survey = {.unit = unit, .remarks = remarks};
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), gather, &survey);
    return survey;
}

/* The token of one of `words` among the specifiers and attributes before a name, or -1. */
static int specifier(const struct unit *unit, CXCursor function, const char *words)
{
    for (int at = token_of(unit, function); at >= 0 && !token_in(&unit->tokens.at[at], "; }"); at--)
        if (token_in(&unit->tokens.at[at], words))
            return at;
    return -1;
}

/* In C99 such a definition gives no function to call, unless another declaration is not inline. */
void find_plain_inlines(struct unit *unit, json_t *remarks)
{
    struct survey survey = survey_of(unit, remarks);
    struct map linkable = {0};
    LIST_EACH (const CXCursor, function, survey.functions) {
        const char *name = keep_string(clang_getCursorSpelling(*function));
        if (specifier(unit, *function, "inline __inline __inline__") < 0 ||
            specifier(unit, *function,
                      "static extern kernel __kernel always_inline __always_inline__") >= 0)
            *map_slot(&linkable, name, strlen(name)) = &survey;
    }
    LIST_EACH (const CXCursor, function, survey.functions) {
        const char *name = keep_string(clang_getCursorSpelling(*function));
        const int token = specifier(unit, *function, "inline __inline __inline__");
        if (clang_isCursorDefinition(*function) && !map_get(&linkable, name, strlen(name)) &&
            map_get(&survey.called, name, strlen(name)))
            add_remark(remarks, TOPIC_DOUBT, unit, token, token,
                       arena_format("`%s` is plain `inline`, so a call that the compiler does not "
                                    "inline has no function to link to",
                                    name),
                       "write `static inline`");
    }
}

static void add_amount(struct survey *survey, int token, enum limit limit, long long amount,
                       const char *subject, const char *things)
{
    if (amount <= 0)
        return;
    json_t *remark = add_remark(survey->remarks, TOPIC_NEED, survey->unit, token, token,
                                arena_format("%s %lld %s", subject, amount, things), "");
    json_object_set_new(remark, "limit", json_integer(limit));
    json_object_set_new(remark, "amount", json_integer(amount));
}

static enum CXChildVisitResult weigh_variable(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct survey *survey = data;
    const int token = token_of(survey->unit, cursor);
    if (cursor.kind == CXCursor_VarDecl && token >= 0) {
        const struct type *type = type_of(clang_getCursorType(cursor));
        survey->local_bytes += type->space == SPACE_LOCAL ? type->size : 0;
        if (type->space == SPACE_CONSTANT && type->size > 1024)
            add_amount(survey, token, LIMIT_CONSTANT, type->size,
                       arena_format("`%s` takes", token_string(&survey->unit->tokens.at[token])),
                       "bytes of constant memory");
        return CXChildVisit_Continue;
    }
    return parent.kind == CXCursor_TranslationUnit ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* The product of reqd_work_group_size's numbers, as Clang prints them back; or 0. */
static long long required_items(CXCursor kernel)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(kernel);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    char *at =
        strstr(keep_string(clang_getCursorPrettyPrinted(kernel, policy)), "reqd_work_group_size(");
    clang_PrintingPolicy_dispose(policy);
    if (!at)
        return 0;
    long long items = 1;
    at = strchr(at, '(');
    for (int i = 0; i < 3 && *at; i++) {
        items *= strtol(at + 1, &at, 10) & 0xfffff;
        if (!strchr(",)", *at))
            return 0;
    }
    return items;
}

static void weigh_kernel(struct survey *survey, CXCursor kernel)
{
    const int token = token_of(survey->unit, kernel);
    const char *has = arena_format("kernel `%s` has", keep_string(clang_getCursorSpelling(kernel)));
    long long bytes = 0, constants = 0, written = 0;
    for (int i = 0; i < clang_Cursor_getNumArguments(kernel); i++) {
        const struct type *type =
            type_of(clang_getCursorType(clang_Cursor_getArgument(kernel, (unsigned)i)));
        const bool is_pointer = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
        bytes += is_pointer ? 8 : type->size;
        constants += is_pointer && type->element->space == SPACE_CONSTANT;
        written +=
            type->clang.kind >= CXType_OCLImage1dWO && type->clang.kind <= CXType_OCLImage3dWO;
    }
    survey->local_bytes = 0;
    clang_visitChildren(kernel, weigh_variable, survey);
    add_amount(survey, token, LIMIT_LOCAL, survey->local_bytes, has, "bytes of local memory");
    add_amount(survey, token, LIMIT_PARAMETERS, bytes, has, "bytes of arguments");
    add_amount(survey, token, LIMIT_CONSTANT_ARGUMENTS, constants, has, "constant arguments");
    add_amount(survey, token, LIMIT_WRITE_IMAGES, written, has, "images to write");
    add_amount(survey, token, LIMIT_GROUP, required_items(kernel), has,
               "work-items in its required work-group");
}

void find_amounts(struct unit *unit, json_t *remarks)
{
    struct survey survey = survey_of(unit, remarks);
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), weigh_variable, &survey);
    LIST_EACH (const CXCursor, function, survey.functions)
        if (clang_isCursorDefinition(*function) &&
            specifier(unit, *function, "kernel __kernel") >= 0)
            weigh_kernel(&survey, *function);
}
