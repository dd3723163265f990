#include "rewrite/source/preprocess.h"

#include "base/files.h"
#include "base/options.h"
#include "base/process.h"
#include "protocol/rewriting.h"
#include "rewrite/source/conditions.h"
#include "rewrite/source/dialect.h"
#include "rewrite/source/tokens.h"

/* Whether `value` is an integer expression, which #if may need and any compiler reads alike. */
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

/* Any other macro is defined as itself, and so stays for the driver to expand. So do the sampler
 * constants, whose values are the driver's own, unless an #if needs those. */
static void add_driver_macros(const struct dialect *dialect, struct span source, struct span files,
                              struct list *arguments)
{
    LIST_EACH (const char, name, dialect->probed) {
        const char *value = dialect_macro(dialect, name);
        list_add(arguments, arena_format("-U%s", name));
        if (value) {
            const bool known = is_integer(value) &&
                               (!starts_with(name, "CLK_") || is_value_tested(name, source, files));
            list_add(arguments, arena_format("-D%s=%s", name, known ? value : name));
        }
    }
    /* The specification's function-like macros must be gone before parsing. */
    list_add(arguments, "-DATOMIC_VAR_INIT(value)=(value)");
    list_add(arguments,
             "-D__kernel_exec(size,type)=__kernel __attribute__((work_group_size_hint(size,1,1))) "
             "__attribute__((vec_type_hint(type)))");
    list_add(arguments, "-Dkernel_exec(size,type)=__kernel_exec(size,type)");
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

/* A path at which Clang can read `contents`. */
static const char *memory_file(struct span contents)
{
    char *path = os_temporary_path(contents.bytes, contents.length);
    if (!path)
        give_up("the rewriter could not make a file: %s", strerror(errno));
    const char *kept = arena_format("%s", path);
    free(path);
    return kept;
}

/* After a failure it has what Clang got through. */
struct outcome {
    bool has_failed;
    struct span text, log, files, assumed;
};

static struct outcome run_clang(struct list arguments, struct span input)
{
    SCOPED struct text written = {0}, errors = {0};
    list_add(&arguments, NULL);
    const int status =
        run_for_output((struct os_command){.arguments = (const char *const *)arguments.items},
                       input, SOURCE_LIMIT, &written, &errors);
    if (status < 0 && errno == EFBIG)
        give_up("its source is past the limit of %u MiB once preprocessed", SOURCE_LIMIT >> 20);
    if (status < 0)
        give_up("%s could not be run: %s", CLSAN_CLANG, strerror(errno));
    return (struct outcome){status != 0, .text = arena_keep(&written), .log = arena_keep(&errors)};
}

static void overlay_file(json_t *roots, struct map *texts, const char *name, struct span text)
{
    *slot_named(texts, name) = COPY_OF(text);
    json_array_append_new(roots,
                          json_pack("{ss so ss}", "type", "file", "name", json_textf("%s", name),
                                    "external-contents", memory_file(text)));
}

static const char *overlay(struct span headers, struct span files, struct map *texts)
{
    json_t *roots = json_array();
    for (struct span name; fields_take(&headers, &name);)
        overlay_file(roots, texts, arena_format(HEADERS_FOLDER "%s", name.bytes),
                     fields_next(&headers));
    for (struct span name; fields_take(&files, &name);)
        overlay_file(roots, texts, name.bytes, fields_next(&files));
    json_auto_t *root =
        json_pack("{si sb so}", "version", 0, "use-external-names", 0, "roots", roots);
    return memory_file(arena_json(root));
}

static struct span included_files(struct span preprocessed, const struct map *overlaid)
{
    const struct tokens tokens = tokenize(preprocessed);
    struct text files = {0};
    struct map seen = {0};
    for (int i = 0; i < tokens.count; i++) {
        struct marker marker = {.file = MAIN_FILE};
        if (!read_marker(&tokens.at[i], &marker) || !marker.enters || *marker.file == '<')
            continue;
        void **slot = slot_named(&seen, marker.file);
        const struct span *given = map_has(overlaid, marker.file);
        SCOPED struct text text = {0};
        if (!*slot && (given || read_file(marker.file, SOURCE_LIMIT, &text))) {
            fields_add_string(&files, marker.file);
            fields_add(&files, given ? *given : span_of(&text));
        }
        *slot = &seen;
    }
    return arena_keep(&files);
}

static struct outcome run_preprocessor(struct span macros, struct span order, struct span files)
{
    const struct dialect dialect = dialect_of(macros, order);
    const struct span source = field_at(order, ORDER_SOURCE);
    if (!os_change_folder(field_at(order, ORDER_FOLDER).bytes) && !os_change_folder("/"))
        give_up("the program's working directory cannot be entered");

    struct list arguments = {0};
    struct map overlaid = {0};
    LIST_ADD_ALL(&arguments, CLSAN_CLANG, "-E", "-undef", "-nostdinc", "-cl-no-stdinc",
                 "-fno-caret-diagnostics", "-ivfsoverlay",
                 overlay(field_at(order, ORDER_HEADERS), files, &overlaid), "-I", HEADERS_FOLDER);
    dialect_arguments(&dialect, &arguments);
    list_add(&arguments, "-Wundef");
    add_driver_macros(&dialect, source, files, &arguments);
    LIST_EACH (const char, option, dialect.options)
        if (option_is_preprocessor(option) && option[2])
            list_add(&arguments, unquoted(option));
    LIST_ADD_ALL(&arguments, "-I.", "-");

    struct outcome outcome = run_clang(arguments, source);
    outcome.files = included_files(outcome.text, &overlaid);
    outcome.assumed = assumed_names(&dialect, source, outcome.files, outcome.log.bytes);
    return outcome;
}

struct span names_assumed(struct span macros, struct span order, struct span files)
{
    return run_preprocessor(macros, order, files).assumed;
}

bool try_preprocess(struct span macros, struct span order, struct span files, struct span *result)
{
    const struct outcome outcome = run_preprocessor(macros, order, files);
    if (outcome.has_failed) {
        const char *error = strstr(outcome.log.bytes, "error: ");
        while (error && error > outcome.log.bytes && error[-1] != '\n')
            error--;
        error = error ? arena_string(error, strcspn(error, "\n")) : "error: Clang crashed";
        *result = (struct span){error, strlen(error)};
        return false;
    }
    struct text unit = {0};
    fields_add(&unit, order);
    fields_add(&unit, macros);
    fields_add(&unit, outcome.text);
    fields_add(&unit, outcome.files);
    fields_add(&unit, outcome.assumed);
    *result = arena_keep(&unit);
    return true;
}

struct span preprocess(struct span macros, struct span order, struct span files)
{
    struct span result;
    if (!try_preprocess(macros, order, files, &result))
        give_up("its source could not be preprocessed: %s",
                strstr(result.bytes, "error: ") + strlen("error: "));
    return result;
}
