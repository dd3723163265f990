/* What the files of the preprocessor share. */
#pragma once
#include "rewrite/preprocess/output.h"
#include "rewrite/source/dialect.h"

#include <setjmp.h>

struct preprocessor;

struct macro {
    const struct pp_token *body;
    int length;
    int parameters; /* with the `...` */
    bool is_function, is_variadic;
    bool is_active; /* its expansion is being read */
    /* Of one like __LINE__: reads what else belongs to the use, and gives the value's spelling. */
    const char *(*compute)(struct preprocessor *pp, const struct pp_token *name);
    struct macro *in_conditions; /* if set, what #if takes in its place */
};

/* Tokens that are read before the rest of the file. */
struct context {
    struct pp_tokens tokens;
    int next;
    struct macro *macro; /* whose expansion they are. With none, reading ends where they do */
    bool space_after;
    struct context *outer;
};

struct header {
    struct span text;
    struct lexer start;
    struct pp_token guard; /* the name in an #ifndef that surrounds all of it, if it has one */
    bool is_once, was_entered;
};

/* A file that is being read. */
struct inclusion {
    struct header *header;
    struct lexer lexer;
    const char *path;
    const char *name; /* as #line has it */
    int depth;
    size_t next_folder;              /* where #include_next begins */
    struct conditional *conditional; /* the innermost that is open */
    struct pp_token guard;           /* as far as the file has been read */
    int outermost;                   /* how many tokens and directives were in no conditional */
    struct inclusion *includer;
};

struct preprocessor {
    const struct dialect *dialect;
    const char *folder;         /* the working one */
    struct list folders;        /* to look for headers in */
    struct map given;           /* by path: headers that take the place of what is on disk */
    struct map searched;        /* those of `folders`, by their real paths */
    struct map headers, listed; /* by identity, and by path */
    struct map looked_for;      /* the paths that were tried */
    struct map macros, pushed;  /* by name */
    struct map computed;        /* the macros like __LINE__, which no driver is asked about */
    struct map answers;         /* Clang's, by question */
    struct inclusion *file;
    struct context *context;
    bool owes_space, owes_line; /* to the next token, from those that are gone */
    bool in_condition, in_arguments;
    int counter;

    struct output out;
    struct text included;  /* as UNIT_FILES */
    struct list undefined; /* the tokens that a conditional tested, and that were no macros */
    const char *error;
    jmp_buf on_error;
};

#define macro_named(pp, name) \
    ((struct macro *)map_get(&(pp)->macros, (name)->bytes, (name)->length))
#define macro_slot(pp, name) map_slot(&(pp)->macros, (name)->bytes, (name)->length)

/* Of tokens in a macro's body, which ends in a TOKEN_END. */
#define is_paste(token) (pp_is(token, "##") || pp_is(token, "%:%:"))
#define is_optional(macro, token) \
    ((macro)->is_variadic && pp_is(token, "__VA_OPT__") && pp_is((token) + 1, "("))

/* directives.c */

/* Sets `error` to a line like a compiler's, and jumps to `on_error`. */
_Noreturn void fail_at(struct preprocessor *pp, const struct pp_token *token, const char *format,
                       ...) PRINTF_LIKE(3);

/* Preprocesses a program's source, and what it includes, into `out`. */
void preprocess_source(struct preprocessor *pp, struct span source);

/* The next token of the files that is neither skipped nor in a directive. */
struct pp_token next_in_files(struct preprocessor *pp);

/* The tokens from here to the end of the line, and the TOKEN_END there. */
struct pp_tokens rest_of_line(struct lexer *lexer);

/* includes.c */

void give_file(struct preprocessor *pp, const char *path, struct span text);

/* Adds to the folders that are searched, unless it is among them. */
void add_folder(struct preprocessor *pp, const char *path);

/* Reads an #include, #include_next or #import from after that word, and enters its file. */
void include(struct preprocessor *pp, const struct pp_token *word);

/* The value of __has_include and __has_include_next. */
const char *has_include(struct preprocessor *pp, const struct pp_token *name);

/* define.c */

/* Reads a #define from after its name. */
struct macro *read_definition(struct preprocessor *pp, struct lexer *lexer);

/* The parenthesis that closes a __VA_OPT__ in a macro's body, or the body's end. */
const struct pp_token *end_of_optional(const struct pp_token *word);

/* expand.c */

/* The next token, as it is or with macros expanded. */
struct pp_token next_unexpanded(struct preprocessor *pp);
struct pp_token next_expanded(struct preprocessor *pp);

/* Has those two give `tokens`, and then TOKEN_END until end_context. The caller keeps them. */
void begin_context(struct preprocessor *pp, struct pp_tokens tokens);
void end_context(struct preprocessor *pp);

/* Tokens, which stay the caller's, with their macros expanded. */
struct pp_tokens expand_all(struct preprocessor *pp, struct pp_tokens tokens);

/* substitute.c */

struct argument {
    struct pp_tokens written, expanded;
    bool is_given, is_expanded;
};

/* Fills a context with its macro's body, where `arguments` replace the parameters. */
void substitute(struct preprocessor *pp, const struct pp_token *name, struct argument *arguments,
                struct context *into);

/* condition.c */

/* Whether a conditional finds a macro of that name. */
bool is_defined(struct preprocessor *pp, const struct pp_token *name);

/* Reads and evaluates an #if or #elif from after that word. */
bool read_condition(struct preprocessor *pp);

/* pragmas.c */

void obey_pragma(struct preprocessor *pp, const struct pp_token *start, struct lexer *lexer);

/* Reads a _Pragma from after that word. */
void obey_pragma_operator(struct preprocessor *pp, const struct pp_token *word);

/* assumed.c */

/* What UNIT_ASSUMED holds. */
struct span assumed_names(const struct preprocessor *pp, struct span source);

/* predefined.c */

/* Defines Clang's own macros, then the driver's, and then those of the options. */
void predefine(struct preprocessor *pp);
