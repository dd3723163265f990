/* The macros that are defined before the source begins. */
#include "base/options.h"
#include "os/file.h"
#include "rewrite/front/parse.h"
#include "rewrite/preprocess/state.h"

#include <time.h>

static const char *place_value(struct preprocessor *pp, const struct pp_token *name)
{
    if (pp_is(name, "__LINE__"))
        return arena_format("%d", name->last_line);
    if (pp_is(name, "__COUNTER__"))
        return arena_format("%d", pp->counter++);
    if (pp_is(name, "__INCLUDE_LEVEL__"))
        return arena_format("%d", pp->file->depth);
    return quoted(pp_is(name, "__FILE__")        ? pp->file->name
                  : pp_is(name, "__FILE_NAME__") ? os_file_name(pp->file->name)
                                                 : MAIN_FILE);
}

static const char *time_value(struct preprocessor *pp, const struct pp_token *name)
{
    (void)pp;
    const struct tm *now = localtime(&(time_t){time(NULL)});
    if (!now)
        return "\"\"";
    /* Microsoft's strftime has neither %e nor %T. */
    char weekday[8], month[8], clock[16];
    strftime(weekday, sizeof weekday, "%a", now);
    strftime(month, sizeof month, "%b", now);
    strftime(clock, sizeof clock, "%H:%M:%S", now);
    const int day = now->tm_mday, year = 1900 + now->tm_year;
    return pp_is(name, "__DATE__") ? arena_format("\"%s %2d %d\"", month, day, year)
           : pp_is(name, "__TIME__")
               ? arena_format("\"%s\"", clock)
               : arena_format("\"%s %s %2d %s %d\"", weekday, month, day, clock, year);
}

/* Such as __has_builtin(NAME), which only Clang can answer. */
static const char *clangs_value(struct preprocessor *pp, const struct pp_token *name)
{
    const bool expands = pp_in(name, "__has_attribute __has_c_attribute __has_declspec_attribute");
    struct text question = text_new("%.*s", SPELLING(name));
    struct pp_token token = next_unexpanded(pp);
    if (!pp_is(&token, "("))
        fail_at(pp, &token, "missing '(' after '%.*s'", SPELLING(name));
    for (; !pp_is(&token, ")"); token = expands ? next_expanded(pp) : next_unexpanded(pp)) {
        if (token.kind == TOKEN_END)
            fail_at(pp, name, "unterminated function-like macro invocation");
        text_add_bytes(&question, token.bytes, token.length);
    }
    text_add(&question, ")");
    const char *asked = arena_keep(&question).bytes;
    void **answer = slot_named(&pp->answers, asked);
    if (!*answer)
        *answer = arena_format("%lld", constant_in_clang(pp->dialect, asked));
    return *answer;
}

static void define_computed(struct preprocessor *pp, const char *names,
                            const char *(*compute)(struct preprocessor *, const struct pp_token *))
{
    char *rest = arena_format("%s", names);
    for (const char *name; (name = split_off(&rest, " "));)
        *slot_named(&pp->macros, name) = *slot_named(&pp->computed, name) =
            NEW_WITH(struct macro, .compute = compute);
}

/* `text` is what would follow #define, or #undef if not `defines`. */
static struct macro *set_macro(struct preprocessor *pp, const char *text, bool defines)
{
    struct lexer lexer = lexer_for((struct span){text, strlen(text)});
    const struct pp_token name = lex_in_line(&lexer);
    if (name.kind != TOKEN_WORD)
        fail_at(pp, &name, "macro name must be an identifier");
    return *macro_slot(pp, &name) = defines ? read_definition(pp, &lexer) : NULL;
}

/* Whether `value` is an integer expression, which any compiler reads alike. */
static bool is_integer(const char *value)
{
    const struct tokens tokens = tokenize((struct span){value, strlen(value)});
    for (int i = 0; i < tokens.count; i++) {
        const struct token *token = &tokens.at[i];
        const bool hexadecimal = token->length > 1 && (token->bytes[1] | ' ') == 'x';
        if (token->kind != TOKEN_PUNCTUATOR &&
            (token->kind != TOKEN_LITERAL ||
             strpbrk(token_string(token), hexadecimal ? ".pP" : ".eE\"")))
            return false;
    }
    return tokens.count > 0;
}

/* Outside conditions, a macro that is no integer is defined as itself, and so stays for the driver
 * to expand. So do the sampler constants, whose values are the driver's own. */
static void define_drivers(struct preprocessor *pp, const char *name, const char *value)
{
    *slot_named(&pp->macros, name) = NULL;
    if (!value)
        return;
    struct macro *exact = set_macro(pp, arena_format("%s %s", name, value), true);
    if (!is_integer(value) || starts_with(name, "CLK_"))
        set_macro(pp, arena_format("%s %s", name, name), true)->in_conditions = exact;
}

static void obey_option(struct preprocessor *pp, const char *option)
{
    char *value = arena_format("%s", option + 2);
    if (option[1] == 'I') {
        add_folder(pp, value);
        return;
    }
    const char *name = split_off(&value, "=");
    set_macro(pp, arena_format("%s %s", name, value ? value : "1"), option[1] == 'D');
}

/* Drivers differ on quotes. Those that matter to a working program are around a path, or around a
 * value with spaces in it. */
static const char *unquoted(const char *option)
{
    if (option[1] != 'I' && !strpbrk(option, " \t"))
        return option;
    char *plain = arena_array(strlen(option) + 1, 1), *to = plain;
    for (const char *at = option; *at; at++)
        if (*at != '"')
            *to++ = *at;
    return plain;
}

void predefine(struct preprocessor *pp)
{
    static const char *const standard[] = {
        "__STDC__ 1",         "__STDC_HOSTED__ 1",  "__STDC_VERSION__ 199901L",
        "__STDC_UTF_16__ 1",  "__STDC_UTF_32__ 1",  "__ENDIAN_LITTLE__ 1",
        "CL_VERSION_1_0 100", "CL_VERSION_1_1 110", "CL_VERSION_1_2 120",
        "CL_VERSION_2_0 200", "CL_VERSION_3_0 300"};
    /* The specification's function-like macros must be gone before parsing. */
    static const char *const functions[] = {
        "ATOMIC_VAR_INIT(value) (value)",
        ("__kernel_exec(size,type) __kernel __attribute__((work_group_size_hint(size,1,1))) "
         "__attribute__((vec_type_hint(type)))"),
        "kernel_exec(size,type) __kernel_exec(size,type)"};
    const struct dialect *dialect = pp->dialect;
    pp->file = NEW_WITH(struct inclusion, .name = "<command line>");
    define_computed(pp,
                    "__LINE__ __COUNTER__ __INCLUDE_LEVEL__ __FILE__ __FILE_NAME__ __BASE_FILE__",
                    place_value);
    define_computed(pp, "__DATE__ __TIME__ __TIMESTAMP__", time_value);
    define_computed(pp, "__has_include __has_include_next", has_include);
    define_computed(pp,
                    "__has_builtin __has_constexpr_builtin __has_attribute __has_c_attribute "
                    "__has_declspec_attribute __has_feature __has_extension __has_warning "
                    "__is_identifier __is_target_arch __is_target_vendor __is_target_os "
                    "__is_target_environment __is_target_variant_os "
                    "__is_target_variant_environment __building_module",
                    clangs_value);
    set_macro(pp, "_Pragma _Pragma", true);
    set_macro(pp, arena_format("__OPENCL_C_VERSION__ %d", dialect->version), true);
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        set_macro(pp, standard[i], true);
    LIST_EACH (const char, name, dialect->probed)
        define_drivers(pp, name, dialect_macro(dialect, name));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        set_macro(pp, functions[i], true);

    add_folder(pp, HEADERS_FOLDER);
    LIST_EACH (const char, option, dialect->options)
        if (option_is_preprocessor(option) && option[2])
            obey_option(pp, unquoted(option));
    add_folder(pp, ".");
}
