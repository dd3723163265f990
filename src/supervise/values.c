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

/* All that an explanation depends on: the capture has the device, and the checksums of its files.
 * Where a launch was stopped for its time, the rerun is too, at no certain place. */
static bool write_key(const struct run *run, const json_t *order, const json_t *finding,
                      struct text *key)
{
    SCOPED struct text capture = {0};
    json_auto_t *question =
        json_pack("[O O O O O]", item_at(order, "items", (size_t)integer_at(order, "item")),
                  json_object_get(order, "groups"), json_object_get(order, "doubtful"),
                  json_object_get(finding, "occurrence"), json_object_get(finding, "source"));
    read_in(latest.folder.bytes, CAPTURE_FILE, &capture);
    text_format(key, "%s %s", session->stamp, text_string(&capture));
    text_add_json(key, question, JSON_COMPACT);
    return question && capture.length && !key->failed && !run->is_hung;
}

/* What explain_fault finds, from the cache or from a rerun; or NULL, and the finding says why. */
static json_t *explanation_of(const struct run *run, const json_t *order, json_t *finding)
{
    SCOPED struct text key = {0}, stored = {0};
    const bool has_key = write_key(run, order, finding, &key);
    if (has_key && store_get(session->cache, EXPLANATIONS, span_of(&key), &stored))
        return json_loads(text_string(&stored), 0, NULL);
    if (!latest.has_run)
        rerun(run, order, string_at(finding, "kernel"));
    const size_t item = (size_t)integer_at(order, "item");
    if (latest.tracing.problem.length)
        finding_add_note(finding, NULL, "its values are not known: %s",
                         text_string(&latest.tracing.problem));
    if (latest.tracing.problem.length || item >= latest.tracing.item_count)
        return NULL;
    json_t *found = json_pack("{s[] so*}", "notes", "source",
                              json_deep_copy(json_object_get(finding, "source")));
    const bool has_come_again =
        explain_fault(latest.tracing.traces[item], json_object_get(finding, "occurrence"),
                      (uint64_t)integer_at(order, "doubtful"), found);
    text_add_json(&stored, found, JSON_COMPACT);
    if (has_key && has_come_again && !stored.failed)
        store_put(session->cache, EXPLANATIONS, span_of(&key), span_of(&stored));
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
