#include "supervise/tracing.h"

#include "base/files.h"
#include "capture/capture.h"
#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "supervise/child.h"
#include "supervise/parts.h"
#include "supervise/progress.h"

/* The global ids of a capture's range, as one number and back: see clsan_record. */
struct numbering {
    uint64_t sizes[3], offsets[3];
};

static struct numbering numbering_of(const json_t *capture)
{
    const json_t *range = json_object_get(capture, "range");
    struct numbering numbering;
    for (size_t i = 0; i < 3; i++) {
        const json_int_t size = json_integer_value(item_at(range, "global", i));
        numbering.sizes[i] = size > 0 ? (uint64_t)size : 1;
        numbering.offsets[i] = (uint64_t)json_integer_value(item_at(range, "offset", i));
    }
    return numbering;
}

static uint64_t number_of(const struct numbering *numbering, const uint64_t ids[3])
{
    return ids[0] + numbering->sizes[0] * (ids[1] + numbering->sizes[1] * ids[2]);
}

static size_t write_request(const struct tracing *tracing, const struct numbering *numbering,
                            const char *folder)
{
    enum { KIB = 1 << 10 };
    static struct clsan_trace request;
    const bool is_brief = tracing->is_brief;
    SCOPED struct text path = text_new("%s/" TRACE_REQUEST_FILE, folder);
    request = (struct clsan_trace){.kept_after = tracing->kept_after,
                                   .watched_offset = tracing->watched_offset,
                                   .watched_size = tracing->watched_size,
                                   .has_kept_points = tracing->kept_points != NULL,
                                   .watched = tracing->watched_size ? tracing->watched : NO_INDEX,
                                   .item_count = (uint32_t)tracing->item_count,
                                   .head = is_brief ? 16 * KIB : 256 * KIB,
                                   .ring = is_brief ? 16 * KIB : 1024 * KIB,
                                   .saved = is_brief ? 8 * KIB : 128 * KIB,
                                   .mirror = is_brief ? 0 : 256 * KIB,
                                   .constant_bytes = is_brief ? KIB : 64 * KIB};
    request.log_bytes = sizeof(struct clsan_log) + request.mirror +
                        ((size_t)request.head + request.ring) * sizeof(struct clsan_event) +
                        CLSAN_TABLES * sizeof(struct clsan_saved_event) * request.saved;
    if (tracing->kept_points)
        memcpy(request.kept_points, tracing->kept_points, sizeof request.kept_points);
    memcpy(request.first_ids, tracing->items[0], sizeof request.first_ids);
    for (size_t i = 0; i < tracing->item_count; i++)
        request.items[i] = number_of(numbering, tracing->items[i]);
    replace_file(text_string(&path), (struct span){(const char *)&request, sizeof request});
    return sizeof request + request.item_count * request.log_bytes;
}

static void tick(void *data)
{
    const struct tracing *tracing = data;
    show_progress("getting the values for a finding in", tracing->kernel);
}

static bool run_replayer(struct tracing *tracing, const char *folder)
{
    const struct path self = command_path(), replayer = part_path(REPLAY_FILE);
    SCOPED struct text device = text_new("%d", tracing->device),
                       mode = text_new("%d", tracing->mode),
                       timeout = text_new("--kernel-timeout=%g", tracing->seconds),
                       checks = text_new("--check=bounds,sync%s%s",
                                         tracing->groups & GROUP_NAN ? ",nan" : "",
                                         tracing->groups & GROUP_SUSPECT ? ",suspect" : "");
    const char *const arguments[] = {self.bytes,
                                     "--json=report.json",
                                     text_string(&checks),
                                     text_string(&timeout),
                                     "--",
                                     replayer.bytes,
                                     tracing->capture,
                                     text_string(&device),
                                     text_string(&mode),
                                     "",
                                     "",
                                     NULL};
    struct child child = {.arguments = arguments,
                          .variable = TRACE_VARIABLE "=1",
                          .folder = folder,
                          .seconds = tracing->patience,
                          .signalled = tracing->signalled,
                          .tick = tracing->kernel ? tick : NULL,
                          .data = tracing};
    if (!run_child(&child))
        text_add(&tracing->problem, "it was interrupted");
    else if (child.is_late)
        text_format(&tracing->problem, "the traced launch did not end in %g s", tracing->patience);
    return !tracing->problem.length;
}

/* The nested run's own words: its first finding that is not about the kernel's faults, or else its
 * last line. */
static void find_problem(const char *folder, struct text *problem)
{
    SCOPED struct text text = {0}, log = {0};
    read_in(folder, "report.json", &text);
    read_in(folder, "log", &log);
    json_auto_t *report = json_loads(text_string(&text), 0, NULL);
    EACH_AT (finding, report, "findings")
        if (!problem->length && word_in(string_at(finding, "kind"), "unchecked compiler-crash"))
            text_add(problem, string_at(finding, "message"));
    const char *line = strstr(text_string(&log), " failed with ");
    line = line ? line : strstr(text_string(&log), "clsan: the program was ended");
    while (line && line > log.bytes && line[-1] != '\n')
        line--;
    if (!problem->length && line)
        text_add_bytes(problem, line, strcspn(line, "\n"));
    if (!problem->length)
        text_add(problem, "the launch was not traced");
}

static int by_item(const void *left, const void *right)
{
    const struct trace_writer *a = left, *b = right;
    for (int i = 2; i >= 0; i--)
        if (a->item[i] != b->item[i])
            return a->item[i] > b->item[i] ? 1 : -1;
    return (a->point > b->point) - (a->point < b->point);
}

static void take_writers(struct tracing *tracing, const struct numbering *numbering,
                         const struct clsan_trace *header)
{
    tracing->writes = header->writes;
    for (size_t i = 0; i < header->writes && i < CLSAN_MOST_WRITERS; i++) {
        struct trace_writer writer = {.point = (uint32_t)header->writers[i].point};
        uint64_t rest = header->writers[i].item - number_of(numbering, numbering->offsets);
        for (int axis = 0; axis < 3; rest /= numbering->sizes[axis++])
            writer.item[axis] = numbering->offsets[axis] + rest % numbering->sizes[axis];
        if (writer.point < tracing->manifest.points.count)
            text_add_bytes(&tracing->writers, &writer, sizeof writer);
    }
    text_sort(&tracing->writers, sizeof(struct trace_writer), by_item);
}

/* A kernel can write over the buffer, through assembly or a pointer that is not checked. */
static bool read_results(struct tracing *tracing, const struct numbering *numbering,
                         const char *folder, size_t size)
{
    SCOPED struct text path = text_new("%s/" TRACE_FILE, folder), buffer = {0}, request = {0},
                       reply_path = text_new("%s/" TRACE_MANIFEST_FILE, folder);
    read_in(folder, TRACE_REQUEST_FILE, &request);
    if (!read_file(text_string(&path), size, &buffer) || buffer.length != size ||
        memcmp(buffer.bytes, text_string(&request), offsetof(struct clsan_trace, writes)) != 0 ||
        !read_file(text_string(&reply_path), MESSAGE_LIMIT, &tracing->reply) ||
        !manifest_read(&tracing->manifest, span_of(&tracing->reply)))
        return false;
    const struct clsan_trace *header = (const void *)buffer.bytes;
    take_writers(tracing, numbering, header);
    for (size_t i = 0; i < tracing->item_count; i++)
        if (!(tracing->traces[i] = trace_open(&tracing->manifest, header, i)))
            return false;
    return true;
}

bool run_tracing(struct tracing *tracing)
{
    SCOPED struct text folder = {0};
    json_auto_t *capture = capture_open(tracing->capture, false, &tracing->problem);
    if (!capture)
        return false;
    const struct numbering numbering = numbering_of(capture);
    make_scratch(&folder);
    const size_t size = write_request(tracing, &numbering, folder.bytes);
    if (run_replayer(tracing, folder.bytes) &&
        !read_results(tracing, &numbering, folder.bytes, size))
        find_problem(folder.bytes, &tracing->problem);
    os_remove_folder(folder.bytes);
    return !tracing->problem.length;
}

void tracing_free(struct tracing *tracing)
{
    for (size_t i = 0; i < CLSAN_MOST_TRACED; i++) {
        trace_free(tracing->traces[i]);
        tracing->traces[i] = NULL;
    }
    manifest_free(&tracing->manifest);
    text_free(&tracing->problem);
    text_free(&tracing->writers);
    text_free(&tracing->reply);
}
