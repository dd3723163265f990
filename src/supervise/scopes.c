#include "supervise/scopes.h"

#include "base/files.h"
#include "protocol/python.h"
#include "report/print.h"

struct scope {
    json_int_t number;
    struct report report;
};

static struct text scopes; /* those that have findings to hand over */
static json_t *handed;     /* the findings of all others, by their number */

struct report *report_for(struct run *run, const json_t *finding)
{
    const json_int_t number = integer_at(finding, "scope");
    EACH_IN (struct scope, scope, scopes)
        if (scope->number == number)
            return &scope->report;
    struct scope *scope = number ? text_grow(&scopes, sizeof *scope) : NULL;
    if (!scope)
        return &run->report;
    *scope = (struct scope){number, report_new()};
    scope->report.suppressions = run->report.suppressions;
    json_array_extend(scope->report.ranks, run->report.ranks);
    return &scope->report;
}

/* `first` is the number of the report's first finding, or -1 if they have none. */
static void add_to_answer(json_t *answer, const struct report *report, json_int_t first)
{
    json_auto_t *stored = report_json(report);
    size_t count = 0, shown = 0;
    EACH_MEMBER (identity, finding, report->findings) {
        const size_t index = count++;
        if (flag_at(finding, "is_folded"))
            continue;
        json_t *copy = item_at(stored, "findings", shown++);
        SCOPED struct text text = {0};
        add_finding_text(&text, finding);
        json_object_set_new(copy, "text", json_text(span_of(&text)));
        set_integer(copy, "scope", integer_at(finding, "scope"));
        set_integer(copy, "number", first < 0 ? first : first + (json_int_t)index);
        json_array_append(answer, copy);
    }
}

static void close_scope(struct scope *scope)
{
    handed = handed ? handed : json_array();
    EACH_MEMBER (identity, finding, scope->report.findings)
        json_array_append(handed, finding);
    EACH_MEMBER (identity, finding, scope->report.suppressed) {
        set_flag(finding, "is_set_aside");
        json_array_append(handed, finding);
    }
    report_free(&scope->report);
}

/* A failure that has not been tried again by now stands. */
static void end_retries_of(struct run *run, int client, bool with_unscoped)
{
    json_auto_t *ended = json_array();
    for (size_t i = 0; i < json_array_size(run->retried);) {
        json_t *finding = json_array_get(run->retried, i);
        const json_int_t scope = integer_at(finding, "scope");
        if (scope ? CLIENT_OF(scope) != client : !with_unscoped) {
            i++;
            continue;
        }
        json_array_append(ended, finding);
        json_array_remove(run->retried, i);
    }
    EACH_ITEM (finding, ended) {
        json_object_del(finding, "retry_key");
        if (integer_at(finding, "scope"))
            report_add(report_for(run, finding), json_incref(finding));
        else
            run_add(run, json_incref(finding));
    }
}

void hand_over_findings(struct run *run, int client, bool with_unscoped)
{
    json_auto_t *answer = json_array();
    SCOPED struct text path = text_new(TAKEN_FINDINGS_FILE, session_folder(), client), text = {0};
    end_retries_of(run, client, with_unscoped);
    if (with_unscoped)
        add_to_answer(answer, &run->report, -1);
    size_t kept = 0;
    EACH_IN (struct scope, scope, scopes) {
        if (CLIENT_OF(scope->number) != client) {
            ((struct scope *)scopes.bytes)[kept++] = *scope;
            continue;
        }
        add_to_answer(answer, &scope->report, (json_int_t)json_array_size(handed));
        close_scope(scope);
    }
    scopes.length = kept * sizeof(struct scope);
    text_add_json(&text, answer, JSON_COMPACT);
    /* The client waits for the file. An empty one takes no room, and tells it of the failure. */
    if (!replace_file(text_string(&path), span_of(&text)))
        os_close(os_open(text_string(&path), OS_TO_REWRITE));
}

void set_finding_aside(int64_t number)
{
    json_t *finding = json_array_get(handed, (size_t)number);
    set_flag(finding, "is_set_aside");
    EACH_AT (other, finding, "folded")
        set_flag(other, "is_set_aside");
}

/* What one scope reported stands, though another set it aside. The suppressions have been applied.
 * pytest shows its failures at its end, so those that it took are lost if it never gets there. */
void release_scopes(struct run *run)
{
    const bool prints = run->prints_findings && !run->settings.breaks && !run->settings.halts;
    const size_t shown = run->is_hung || signal_behind(run->ending) ? 0 : json_array_size(handed);
    EACH_IN (struct scope, scope, scopes)
        close_scope(scope);
    text_free(&scopes);
    json_t *suppressions = run->report.suppressions;
    run->report.suppressions = NULL;
    for (int aside = 0; aside < 2; aside++) {
        EACH_ITEM (finding, handed) {
            if (flag_at(finding, "is_set_aside") != aside)
                continue;
            if (prints && !aside && finding_index >= shown && !flag_at(finding, "is_folded"))
                print_finding(finding);
            report_merge(&run->report, finding, aside);
        }
    }
    run->report.suppressions = suppressions;
    json_decref(handed);
    handed = NULL;
}
