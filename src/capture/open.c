/* Reading a capture, which may be damaged or from anyone. */
#include "base/options.h"
#include "capture/capture.h"
#include "capture/directives.h"
#include "capture/types.h"
#include "os/file.h"
#include "os/memory.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_MANIFEST = 8 << 20, MOST_ITEMS = 8192, LARGEST_ELEMENT = 1 << 30 };

struct reading {
    const char *folder;
    bool verifies;
    json_int_t room; /* for the memory objects that are yet to come */
    struct text *problem;
};

static bool refuse(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);

static bool refuse(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reading->problem->length)
        text_vformat(reading->problem, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_damaged(struct reading *reading, const char *member)
{
    return refuse(reading, "it is damaged: `%s` in " CAPTURE_FILE " is missing or wrong", member);
}

static bool has_number(struct reading *reading, const json_t *object, const char *member,
                       json_int_t least, json_int_t most)
{
    const json_int_t value = integer_at(object, member);
    return (json_is_integer(json_object_get(object, member)) && value >= least && value <= most) ||
           is_damaged(reading, member);
}

static bool has_list(struct reading *reading, const json_t *object, const char *member,
                     size_t least)
{
    const json_t *list = json_object_get(object, member);
    return (json_is_array(list) && json_array_size(list) >= least &&
            json_array_size(list) <= MOST_ITEMS) ||
           is_damaged(reading, member);
}

static bool has_sizes(struct reading *reading, const json_t *object, const char *member,
                      size_t count)
{
    const json_t *list = json_object_get(object, member);
    bool is_right = count >= 1 && count <= 3 && json_array_size(list) == count;
    for (size_t i = 0; i < count; i++)
        is_right &= json_is_integer(json_array_get(list, i));
    return is_right || is_damaged(reading, member);
}

static bool refuse_file(struct reading *reading, const char *name)
{
    if (errno == ELOOP || errno == EINVAL)
        return refuse(reading, "`%.80s` is not a plain file inside it", name);
    return refuse(reading, "`%.80s` cannot be read: %s", name, strerror(errno));
}

static bool check_file(struct reading *reading, const json_t *entry, json_int_t most)
{
    const char *name = string_at(entry, "file");
    struct os_status status = {0};
    if (!*name || !has_number(reading, entry, "size", 0, most))
        return is_damaged(reading, "file");
    const int file = capture_open_file(reading->folder, entry);
    if (file < 0)
        return refuse_file(reading, name);
    os_stream_status(file, &status);
    os_close(file);
    if ((json_int_t)status.size != integer_at(entry, "size"))
        return refuse(reading, "it is %s: `%.80s` has %lld bytes, and should have %lld%s",
                      (json_int_t)status.size < integer_at(entry, "size") ? "truncated" : "damaged",
                      name, (long long)status.size, integer_at(entry, "size"),
                      ends_with(name, ".cl")
                          ? "; if it was edited or its line ends were changed, restore it, and "
                            "give a new source with `clsan replay --source`"
                          : "");
    if (!reading->verifies || !json_object_get(entry, "xxh3"))
        return true;
    json_t *found = capture_copy_file(reading->folder, entry, NULL, "");
    const bool is_same = strcmp(string_at(found, "xxh3"), string_at(entry, "xxh3")) == 0;
    json_decref(found);
    return is_same || refuse(reading, "it is damaged: `%.80s` does not match its checksum", name);
}

bool option_has_path(const char *option)
{
    return !starts_with(option, "-D") &&
           (strchr(option, '/') || strstr(option, "..") || starts_with(option, "-I") ||
            starts_with(option, "-i") || starts_with(option, "-X") || *option == '@');
}

/* Drivers split options in their own ways, so a quoted value must hide no other option. */
static bool check_options(struct reading *reading, const char *options)
{
    struct text words = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);)
        if (option_has_path(word.bytes) || strstr(word.bytes, " -I") || strstr(word.bytes, " -i") ||
            strstr(word.bytes, " -X"))
            refuse(reading, "its build option `%.80s` could reach outside it", word.bytes);
    text_free(&words);
    return !reading->problem->length;
}

static bool check_unit(struct reading *reading, const json_t *unit)
{
    const json_t *entry = json_object_get(unit, "source");
    struct text source = {0};
    if (!check_file(reading, entry, LARGEST_CAPTURE_TEXT) ||
        !check_options(reading, string_at(unit, "options")))
        return false;
    capture_read_file(reading->folder, entry, &source);
    for (struct directives at = {.rest = span_of(&source)}; next_directive(&at);)
        if (is_inclusion(&at))
            refuse(reading, "line %d of `%.80s` includes a file from outside it", at.line,
                   string_at(entry, "file"));
    text_free(&source);
    return !reading->problem->length;
}

static bool check_image(struct reading *reading, const json_t *memory)
{
    const json_t *image = json_object_get(memory, "image");
    json_int_t bytes = image_pixel_bytes(image);
    if (!has_sizes(reading, image, "lengths", 3) ||
        !has_number(reading, image, "type", 0x10F1, 0x10F6))
        return false;
    for (size_t i = 0; i < 3; i++) {
        const json_int_t length =
            json_integer_value(json_array_get(json_object_get(image, "lengths"), i));
        if (length < 1 || __builtin_mul_overflow(bytes, length, &bytes))
            return is_damaged(reading, "lengths");
    }
    return bytes == integer_at(memory, "size") || is_damaged(reading, "image");
}

static bool check_memory(struct reading *reading, const json_t *memory)
{
    const json_int_t size = integer_at(memory, "size");
    if (!word_in(string_at(memory, "kind"), "buffer svm image"))
        return is_damaged(reading, "kind");
    if (size > reading->room)
        return refuse(reading, "its memory objects are larger than this machine's memory");
    reading->room -= size > 0 ? size : 0;
    static const char *const states[] = {"before", "after"};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        const json_t *entry = json_object_get(memory, states[i]);
        if (entry &&
            !(has_number(reading, entry, "size", size, size) && check_file(reading, entry, size)))
            return false;
    }
    return has_number(reading, memory, "size", 1, size) &&
           has_number(reading, memory, "flags", 0, 7) &&
           (strcmp(string_at(memory, "kind"), "image") != 0 || check_image(reading, memory));
}

static bool check_element(struct reading *reading, const json_t *element)
{
    const json_t *field;
    size_t index;
    if (!has_number(reading, element, "size", 1, LARGEST_ELEMENT) ||
        !has_list(reading, element, "fields", 1))
        return false;
    json_array_foreach (json_object_get(element, "fields"), index, field) {
        const json_int_t size = integer_at(element, "size"),
                         each = scalar_bytes(string_at(field, "type"));
        if (!each || !has_number(reading, field, "offset", 0, size) ||
            !has_number(reading, field, "count", 0, (size - integer_at(field, "offset")) / each))
            return is_damaged(reading, "fields");
    }
    return true;
}

static bool check_argument(struct reading *reading, const json_t *argument, const json_t *memories)
{
    const char *kind = string_at(argument, "kind"), *hex = string_at(argument, "bytes");
    if (json_object_get(argument, "element") &&
        !check_element(reading, json_object_get(argument, "element")))
        return false;
    if (strcmp(kind, "value") == 0)
        return (*hex && strlen(hex) % 2 == 0 && !hex[strspn(hex, "0123456789abcdef")]) ||
               is_damaged(reading, "bytes");
    if (strcmp(kind, "local") == 0)
        return has_number(reading, argument, "size", 0, LARGEST_ELEMENT);
    if (strcmp(kind, "memory") != 0)
        return word_in(kind, "null sampler") || is_damaged(reading, "kind");
    const json_int_t size =
        integer_at(json_array_get(memories, (size_t)integer_at(argument, "memory")), "size");
    return has_number(reading, argument, "memory", 0, (json_int_t)json_array_size(memories) - 1) &&
           has_number(reading, argument, "flags", 0, 7) &&
           has_number(reading, argument, "offset", 0, size) &&
           has_number(reading, argument, "size", 0, size - integer_at(argument, "offset"));
}

static bool check_launch(struct reading *reading, const json_t *capture)
{
    const json_t *range = json_object_get(capture, "range"), *item;
    const json_t *memories = json_object_get(capture, "memory");
    const size_t dimensions = json_array_size(json_object_get(range, "global"));
    size_t index;
    if (!*string_at(capture, "kernel"))
        return is_damaged(reading, "kernel");
    if (!has_sizes(reading, range, "global", dimensions) ||
        !has_sizes(reading, range, "offset", dimensions) ||
        (json_object_get(range, "local") && !has_sizes(reading, range, "local", dimensions)) ||
        !has_list(reading, capture, "memory", 0) || !has_list(reading, capture, "arguments", 0))
        return false;
    json_array_foreach (memories, index, item)
        if (!check_memory(reading, item))
            return false;
    json_array_foreach (json_object_get(capture, "arguments"), index, item)
        if (!check_argument(reading, item, memories))
            return false;
    return true;
}

static bool check_capture(struct reading *reading, const json_t *capture)
{
    const json_t *unit;
    size_t index;
    if (strcmp(string_at(capture, "format"), CAPTURE_FORMAT) != 0)
        return refuse(reading, "its " CAPTURE_FILE " is not that of a clsan capture");
    if (integer_at(capture, "version") > CAPTURE_VERSION)
        return refuse(
            reading,
            "it is of format version %lld, and this clsan reads up to %d; use a newer clsan",
            integer_at(capture, "version"), CAPTURE_VERSION);
    if (!has_number(reading, capture, "version", 1, CAPTURE_VERSION) ||
        !has_list(reading, capture, "units", 1) ||
        !check_options(reading, string_at(capture, "link_options")))
        return false;
    json_array_foreach (json_object_get(capture, "units"), index, unit)
        if (!check_unit(reading, unit))
            return false;
    if ((json_object_get(capture, "kernel") || json_object_get(capture, "range")) &&
        !check_launch(reading, capture))
        return false;
    json_t *sum = capture_checksum(capture);
    const bool is_whole =
        !json_object_get(capture, "xxh3") || json_equal(sum, json_object_get(capture, "xxh3"));
    json_decref(sum);
    return is_whole ||
           refuse(reading, "it is damaged: " CAPTURE_FILE " does not match its checksum; if you "
                           "changed it, remove its last `xxh3`");
}

static json_t *parse(struct reading *reading, const json_t *entry)
{
    struct text text = {0};
    json_error_t error;
    capture_read_file(reading->folder, entry, &text);
    const struct span json = unmarked(span_of(&text));
    json_t *capture = json_loadb(json.bytes, json.length, 0, &error);
    if (!capture)
        refuse(reading, "it is damaged or truncated: " CAPTURE_FILE ", line %d: %s", error.line,
               error.text);
    text_free(&text);
    return capture;
}

json_t *capture_open(const char *folder, bool verifies, struct text *problem)
{
    struct reading reading = {folder, verifies, (json_int_t)os_physical_memory(), problem};
    json_t *entry = json_pack("{ss}", "file", CAPTURE_FILE), *capture = NULL;
    struct os_status status = {0};
    const int file = capture_open_file(folder, entry);
    if (file < 0 && errno == ENOTDIR)
        refuse(&reading, "a capture is a folder, with a " CAPTURE_FILE " in it");
    else if (file < 0 && errno == ENOENT)
        refuse(&reading, os_path_is(folder, OS_EXISTS) ? "it has no " CAPTURE_FILE
                                                       : "there is no such folder");
    else if (file < 0)
        refuse_file(&reading, CAPTURE_FILE);
    else if (!os_stream_status(file, &status) || status.size > LARGEST_MANIFEST)
        refuse(&reading, "its " CAPTURE_FILE " is longer than the limit of %d MiB",
               LARGEST_MANIFEST >> 20);
    else
        capture = parse(&reading, entry);
    os_close(file);
    json_decref(entry);
    if (capture && check_capture(&reading, capture))
        return capture;
    json_decref(capture);
    return NULL;
}
