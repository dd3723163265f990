#include "rewrite/preprocess/preprocess.h"

#include "os/file.h"
#include "protocol/rewriting.h"
#include "rewrite/preprocess/state.h"
#include "rewrite/source/tokens.h"

static void run_until_error(struct preprocessor *pp, struct span source)
{
    if (setjmp(pp->on_error))
        return;
    predefine(pp);
    preprocess_source(pp, source);
}

static struct preprocessor *run(struct span macros, struct span order, struct span files)
{
    const struct dialect dialect = dialect_of(macros, order);
    struct preprocessor *pp = NEW_WITH(struct preprocessor, .dialect = COPY_OF(dialect));
    if (!os_change_folder(field_at(order, ORDER_FOLDER).bytes) && !os_change_folder("/"))
        give_up("the program's working directory cannot be entered");
    char *folder OS_FREED = os_working_folder();
    pp->folder = arena_format("%s", folder ? folder : "");
    for (struct span headers = field_at(order, ORDER_HEADERS), name; fields_take(&headers, &name);)
        give_file(pp, arena_format(HEADERS_FOLDER "%s", name.bytes), fields_next(&headers));
    for (struct span name; fields_take(&files, &name);)
        give_file(pp, name.bytes, fields_next(&files));
    run_until_error(pp, field_at(order, ORDER_SOURCE));
    return pp;
}

bool try_preprocess(struct span macros, struct span order, struct span files, struct span *result)
{
    struct preprocessor *pp = run(macros, order, files);
    if (pp->error) {
        *result = (struct span){pp->error, strlen(pp->error)};
        return false;
    }
    const struct span assumed = assumed_names(pp, field_at(order, ORDER_SOURCE));
    struct text unit = {0};
    fields_add(&unit, order);
    fields_add(&unit, macros);
    fields_add(&unit, arena_keep(&pp->out.text));
    fields_add(&unit, arena_keep(&pp->included));
    fields_add(&unit, assumed);
    *result = arena_keep(&unit);
    return true;
}

struct span names_assumed(struct span macros, struct span order, struct span files)
{
    return assumed_names(run(macros, order, files), field_at(order, ORDER_SOURCE));
}

struct span preprocess(struct span macros, struct span order, struct span files)
{
    struct span result;
    if (!try_preprocess(macros, order, files, &result))
        give_up("its source could not be preprocessed: %s",
                strstr(result.bytes, "error: ") + strlen("error: "));
    return result;
}
