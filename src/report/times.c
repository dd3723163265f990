#include "report/times.h"

#include "report/print.h"

const char *class_name(enum activity_class class)
{
    static const char *const names[CLASSES] = {"kernel", "transfer",   "copy",
                                               "build",  "allocation", "release"};
    return names[class];
}

void times_free(struct times *times)
{
    EACH_ACTIVITY (activity, times)
        json_decref(activity->description);
    text_free(&times->activities);
    text_free(&times->spans);
    text_free(&times->tracks);
    json_decref(times->track_numbers);
    json_decref(times->stored_rows);
}

static struct sizes sizes_in(const json_t *list)
{
    struct sizes sizes = {0};
    for (; sizes.count < json_array_size(list) && sizes.count < COUNT_OF(sizes.sides);
         sizes.count++)
        sizes.sides[sizes.count] = json_integer_value(json_array_get(list, sizes.count));
    return sizes;
}

/* With NULL, the strings are empty. */
static void describe(struct activity *activity, json_t *description)
{
    const json_t *device = json_object_get(description, "on");
    activity->description = json_incref(description);
    activity->class = (size_t)integer_at(description, "class") % CLASSES;
    activity->name = string_at(description, "name");
    activity->program = string_at(description, "program");
    activity->sources = string_at(description, "sources");
    activity->is_mixed = flag_at(description, "is_mixed");
    activity->global = sizes_in(json_object_get(description, "global"));
    activity->local = sizes_in(json_object_get(description, "local"));
    activity->multiple = integer_at(description, "multiple");
    activity->largest_group = integer_at(description, "largest_group");
    activity->device =
        (struct timed_device){string_at(device, "name"), string_at(device, "identity"),
                              integer_at(device, "units"), flag_at(device, "is_cpu")};
}

/* Another thread's spans may come before the message that says what they are. */
static struct activity *activity_numbered(struct times *times, json_int_t number)
{
    if (number < 0 || number >= MOST_ACTIVITIES)
        return NULL;
    while (times->activities.length / sizeof(struct activity) <= (size_t)number) {
        struct activity *added = text_grow(&times->activities, sizeof *added);
        if (!added)
            return NULL;
        describe(added, NULL);
    }
    return (struct activity *)times->activities.bytes + number;
}

/* A command is queued after its call begins, so the largest difference is the nearest to true. */
static unsigned track_of(struct times *times, json_int_t process, const struct time_span *given,
                         bool is_host)
{
    char key[48];
    const struct track track = {process, given->called - given->queued, is_host};
    snprintf(key, sizeof key, "%lld %lld", process, (json_int_t)given->track);
    times->track_numbers = times->track_numbers ? times->track_numbers : json_object();
    if (!json_object_get(times->track_numbers, key)) {
        set_integer(times->track_numbers, key, times->tracks.length / sizeof track);
        text_add_bytes(&times->tracks, &track, sizeof track);
    }
    const unsigned number = (unsigned)integer_at(times->track_numbers, key);
    struct track *known =
        times->tracks.failed ? NULL : (struct track *)times->tracks.bytes + number;
    if (known && track.shift > known->shift)
        known->shift = track.shift;
    return number;
}

static json_int_t least_of(json_int_t so_far, json_int_t length)
{
    return so_far && so_far < length ? so_far : length;
}

static void add_span(struct times *times, json_int_t process, const struct time_span *given)
{
    struct activity *activity = activity_numbered(times, given->activity);
    const json_int_t length = given->length;
    if (!activity)
        return;
    times->ended += activity->class < CLASS_BUILD;
    times->releases += activity->class == CLASS_RELEASE;
    activity->after_release += activity->calls && activity->releases_seen != times->releases;
    activity->releases_seen = times->releases;
    activity->calls++;
    activity->total = capped_sum(activity->total, length);
    activity->bytes = capped_sum(activity->bytes, given->bytes);
    activity->shortest = least_of(activity->shortest, length);
    activity->longest = length > activity->longest ? length : activity->longest;
    activity->has_checks |= given->flags & SPAN_WITH_CHECKS;
    if (given->flags & SPAN_LIKE_FIRST)
        activity->like_first = least_of(activity->like_first, length);
    const struct timed_span span = {
        .activity = (unsigned)given->activity,
        .track = track_of(times, process, given, activity->class >= CLASS_BUILD),
        .flags = (unsigned)given->flags,
        .start = given->start,
        .length = length,
        .bytes = given->bytes};
    if (times->spans.length / sizeof span < MOST_SPANS && !times->tracks.failed)
        text_add_bytes(&times->spans, &span, sizeof span);
    else
        times->unkept++;
}

void times_take(struct times *times, const struct received_message *message)
{
    struct activity *activity;
    struct time_span span;
    for (size_t at = 0;
         message->head.kind == MESSAGE_SPANS && at + sizeof span <= message->body.length;
         at += sizeof span) {
        memcpy(&span, message->body.bytes + at, sizeof span);
        add_span(times, message->head.process, &span);
    }
    if (message->head.kind == MESSAGE_ACTIVITY &&
        (activity = activity_numbered(times, integer_at(message->json, "activity"))) &&
        !activity->description)
        describe(activity, message->json);
    if (message->head.kind == MESSAGE_NATIVE_TIME &&
        (activity = activity_numbered(times, message->head.subject)))
        activity->native_time = message->head.value;
}

static void add_row(json_t *rows, const json_t *row)
{
    static const char *const summed[] = {"calls", "total_ns", "bytes"};
    const bool has_checks = flag_at(row, "with_checks");
    SCOPED struct text key =
        text_new("%s %d %s", string_at(row, "what"), has_checks, string_at(row, "name"));
    json_t *sum = json_object_get(rows, text_string(&key));
    if (!sum) {
        sum = json_pack("{ss ss sb}", "what", string_at(row, "what"), "name",
                        string_at(row, "name"), "with_checks", has_checks);
        sum = json_object_set_new(rows, text_string(&key), sum) == 0 ? sum : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(summed); i++)
        set_integer(sum, summed[i],
                    capped_sum(integer_at(sum, summed[i]), integer_at(row, summed[i])));
    set_integer(sum, "shortest_ns",
                least_of(integer_at(sum, "shortest_ns"), integer_at(row, "shortest_ns")));
    if (integer_at(row, "longest_ns") >= integer_at(sum, "longest_ns"))
        set_integer(sum, "longest_ns", integer_at(row, "longest_ns"));
}

static int longest_first(const void *left, const void *right)
{
    const json_int_t a = integer_at(*(json_t *const *)left, "total_ns");
    const json_int_t b = integer_at(*(json_t *const *)right, "total_ns");
    return (a < b) - (a > b);
}

json_t *times_rows(const struct times *times)
{
    json_auto_t *rows = json_object();
    EACH_ITEM (row, times->stored_rows)
        add_row(rows, row);
    EACH_ACTIVITY (at, times) {
        json_auto_t *row =
            json_pack("{ss ss sb sI sI sI sI sI}", "what", class_name(at->class), "name", at->name,
                      "with_checks", at->has_checks, "calls", at->calls, "total_ns", at->total,
                      "bytes", at->bytes, "shortest_ns", at->shortest, "longest_ns", at->longest);
        if (at->calls)
            add_row(rows, row);
    }
    SCOPED struct text all = {0};
    json_t *sorted = json_array();
    EACH_MEMBER (key, row, rows)
        text_add_bytes(&all, (const void *)&row, sizeof row);
    text_sort(&all, sizeof(json_t *), longest_first);
    EACH_IN (json_t *, row, all)
        json_array_append(sorted, *row);
    return sorted;
}

json_int_t launches_timed(const struct times *times)
{
    json_auto_t *rows = times_rows(times);
    json_int_t count = 0;
    EACH_ITEM (row, rows)
        if (strcmp(string_at(row, "what"), class_name(CLASS_KERNEL)) == 0)
            count = capped_sum(count, integer_at(row, "calls"));
    return count;
}

static void add_table_row(struct text *out, const json_t *row, double whole)
{
    const double total = (double)integer_at(row, "total_ns");
    const double bytes = (double)integer_at(row, "bytes"), calls = (double)integer_at(row, "calls");
    text_format(out, "%5.1f%% %9s %8.0f %9s %9s %9s  ", whole > 0 ? 100 * total / whole : 0,
                time_figure(total).text, calls, time_figure(calls > 0 ? total / calls : 0).text,
                time_figure((double)integer_at(row, "shortest_ns")).text,
                time_figure((double)integer_at(row, "longest_ns")).text);
    text_add(out, strcmp(string_at(row, "what"), "kernel") == 0 ? "kernel " : "");
    add_shown(out, string_at(row, "name"));
    if (flag_at(row, "with_checks"))
        text_add(out, ", with its checks");
    if (bytes > 0)
        text_format(out, ", %s", bytes_figure(bytes).text);
    /* A map may move nothing. */
    if (bytes > 0 && total > 0 && word_in(string_at(row, "what"), "transfer copy") &&
        !strstr(string_at(row, "name"), "Map"))
        text_format(out, " at %s/s", bytes_figure(bytes / total * 1e9).text);
    text_add(out, "\n");
}

void print_times(const struct times *times)
{
    static const char *const parts[][2] = {{"on the device", "kernel transfer copy"},
                                           {"on the host", "build allocation release"}};
    json_auto_t *rows = times_rows(times);
    struct text out = {0};
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        double whole = -1;
        EACH_ITEM (row, rows)
            if (word_in(string_at(row, "what"), parts[part][1]))
                whole = (whole < 0 ? 0 : whole) + (double)integer_at(row, "total_ns");
        if (whole < 0)
            continue;
        text_format(&out, "%6s %9s %8s %9s %9s %9s  %s: %s\n", "share", "total", "calls", "mean",
                    "shortest", "longest", parts[part][0], time_figure(whole).text);
        EACH_ITEM (row, rows)
            if (word_in(string_at(row, "what"), parts[part][1]))
                add_table_row(&out, row, whole);
        text_add(&out, "\n");
    }
    print_text(&out);
}
