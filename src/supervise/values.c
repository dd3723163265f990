/* Gets the values of a kernel's finding. The layer has saved the faulty launch as a capture, and
 * that is traced in a process of its own: no crash, printf or write of it can reach the program. */
#include "supervise/supervise.h"

#include "base/store.h"
#include "capture/capture.h"
#include "os/clock.h"
#include "supervise/child.h"
#include "supervise/tracing.h"
#include "trace/explain.h"

/* For one launch's loops; for a launch that is known not to end; for one whole rerun; for one while
 * the layer waits for the verdict; and for all of a run's. */
#define LAUNCH_S 5.0
#define HUNG_LAUNCH_S 0.3
enum { PATIENCE_S = 30, PATIENCE_WHILE_WAITING_S = 8, BUDGET_S = 90 };

#define EXPLANATIONS "explanation"

/* The findings of one launch come in a row, and share a rerun. */
static struct {
    struct text folder;
    struct tracing tracing;
    bool has_run;
    double spent;
} latest;

void forget_rerun(void)
{
    if (latest.folder.length)
        os_remove_folder(latest.folder.bytes);
    text_free(&latest.folder);
    tracing_free(&latest.tracing);
    latest.has_run = false;
}

static void rerun(const struct run *run, const json_t *order, const char *kernel)
{
    const bool is_awaited = run->settings.breaks || run->settings.halts;
    struct tracing *tracing = &latest.tracing;
    *tracing = (struct tracing){.capture = latest.folder.bytes,
                                .kernel = kernel,
                                .device = -1,
                                .seconds = run->is_hung ? HUNG_LAUNCH_S : LAUNCH_S,
                                .patience = is_awaited ? PATIENCE_WHILE_WAITING_S : PATIENCE_S,
                                .groups = (unsigned)integer_at(order, "groups"),
                                .signalled = run->process,
                                .is_brief = true};
    EACH_AT (item, order, "items") {
        for (size_t i = 0; i < 3 && item_index < CLSAN_MOST_TRACED; i++)
            tracing->items[item_index][i] = (uint64_t)json_integer_value(json_array_get(item, i));
        tracing->item_count += item_index < CLSAN_MOST_TRACED;
    }
    const double start = os_seconds();
    if (latest.spent < BUDGET_S)
        run_tracing(tracing);
    else
        text_format(&tracing->problem, "clsan has spent its %d s on those of earlier findings",
                    BUDGET_S);
    latest.spent += os_seconds() - start;
    latest.has_run = true;
}

/* All that an explanation depends on, with or without the contents of the launch's memory. The
 * capture has the device, and the checksums of its files. */
static struct text key_of(const json_t *order, const json_t *finding, bool with_contents)
{
    SCOPED struct text text = {0};
    struct text key = text_new("%s", session->stamp);
    read_in(latest.folder.bytes, CAPTURE_FILE, &text);
    json_t *capture = json_loads(text_string(&text), 0, NULL);
    json_object_del(capture, "xxh3");
    EACH_AT (object, with_contents ? NULL : capture, "memory")
        json_object_del(object, "before");
    json_auto_t *question = json_pack(
        "[o O O O O O]", capture, item_at(order, "items", (size_t)integer_at(order, "item")),
        json_object_get(order, "groups"), json_object_get(order, "doubtful"),
        json_object_get(finding, "occurrence"), json_object_get(finding, "source"));
    text_add_json(&key, question, JSON_COMPACT);
    key.failed |= !question;
    return key;
}

static bool explain(const struct trace *trace, const json_t *finding, uint64_t doubtful,
                    json_t **found)
{
    *found = json_pack("{s[] so*}", "notes", "source",
                       json_deep_copy(json_object_get(finding, "source")));
    return explain_fault(trace, json_object_get(finding, "occurrence"), doubtful, *found);
}

static bool agree_in(const json_t *one, const json_t *other, const char *member)
{
    const json_t *own = json_object_get(one, member), *others = json_object_get(other, member);
    return own == others || json_equal(own, others);
}

/* Most programs have other data in each run. What is still said when all memory is in doubt holds
 * for any. */
static void keep(const json_t *order, const json_t *finding, const struct trace *trace,
                 const json_t *found)
{
    json_auto_t *blind = NULL;
    explain(trace, finding, (uint64_t)integer_at(order, "doubtful") | DEPENDS_ON_ARGUMENTS, &blind);
    SCOPED struct text stored = {0}, key = key_of(order, finding,
                                                  !agree_in(found, blind, "values") ||
                                                      !agree_in(found, blind, "hint"));
    text_add_json(&stored, found, JSON_COMPACT);
    if (!key.failed && !stored.failed)
        store_put(session->cache, EXPLANATIONS, span_of(&key), span_of(&stored));
}

static json_t *kept(const json_t *order, const json_t *finding, bool with_contents)
{
    SCOPED struct text key = key_of(order, finding, with_contents), stored = {0};
    return !key.failed && store_get(session->cache, EXPLANATIONS, span_of(&key), &stored)
               ? json_loads(text_string(&stored), 0, NULL)
               : NULL;
}

/* What explain_fault finds, from the cache or from a rerun; or NULL, and the finding says why.
 * Where a launch was stopped for its time the rerun is too, at no certain place. */
static json_t *explanation_of(const struct run *run, const json_t *order, json_t *finding)
{
    json_t *found = NULL;
    if (!run->is_hung &&
        ((found = kept(order, finding, false)) || (found = kept(order, finding, true))))
        return found;
    if (!latest.has_run)
        rerun(run, order, string_at(finding, "kernel"));
    const size_t item = (size_t)integer_at(order, "item");
    if (latest.tracing.problem.length)
        finding_add_note(finding, NULL, "its values are not known: %s",
                         text_string(&latest.tracing.problem));
    else if (item < latest.tracing.item_count &&
             explain(latest.tracing.traces[item], finding, (uint64_t)integer_at(order, "doubtful"),
                     &found) &&
             !run->is_hung)
        keep(order, finding, latest.tracing.traces[item], found);
    return found;
}

/* The trace has the files and the lines of the text that the program passed. */
static void add_explanation(json_t *finding, json_t *found)
{
    json_object_set(found, "folder", json_object_get(finding, "folder"));
    json_object_set(found, "origin", json_object_get(finding, "origin"));
    find_own_files(found);
    json_object_set(finding, "values", json_object_get(found, "values"));
    if (!json_object_get(finding, "kernel_stack"))
        json_object_set(finding, "kernel_stack", json_object_get(found, "kernel_stack"));
    if (*string_at(found, "hint"))
        finding_set(finding, "hint", "%s%s%s", string_at(finding, "hint"),
                    *string_at(finding, "hint") ? "; " : "", string_at(found, "hint"));
    EACH_AT (note, found, "notes")
        finding_add_note(finding, NULL, "%s", string_at(note, "text"));
}

void fetch_values(const struct run *run, const json_t *order, json_t *finding)
{
    SCOPED struct text folder =
        text_new("%s/%s", session_folder(), os_file_name(string_at(order, "folder")));
    if (!*string_at(order, "folder"))
        return;
    if (strcmp(text_string(&folder), text_string(&latest.folder)) != 0) {
        forget_rerun();
        text_add(&latest.folder, text_string(&folder));
    }
    json_auto_t *found = finding && !interruption() ? explanation_of(run, order, finding) : NULL;
    if (found)
        add_explanation(finding, found);
}
