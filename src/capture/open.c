/* Reading a capture, which may be damaged or from anyone. The checks go on after a problem, but
 * only the first is told, and no more files are opened. */
#include "base/options.h"
#include "capture/capture.h"
#include "capture/directives.h"
#include "capture/types.h"
#include "os/file.h"
#include "os/memory.h"

enum { LARGEST_MANIFEST = 8 << 20, MOST_ITEMS = 8192, LARGEST_ELEMENT = 1 << 30 };

struct reading {
    const char *folder;
    bool verifies, is_refused;
    json_int_t room; /* for the memory objects that are yet to come */
    struct text *problem;
};

PRINTF_LIKE(2) static void refuse(struct reading *reading, const char *format, ...)
{
    if (!reading->is_refused)
        TEXT_ADD_ARGUMENTS(reading->problem, format);
    reading->is_refused = true;
}

static bool require(struct reading *reading, const char *member, bool is_right)
{
    if (!is_right)
        refuse(reading, "it is damaged: `%s` in " CAPTURE_FILE " is missing or wrong", member);
    return is_right;
}

/* Gives the number; or `least` if it is wrong. */
static json_int_t require_number(struct reading *reading, const json_t *object, const char *member,
                                 json_int_t least, json_int_t most)
{
    const json_int_t value = integer_at(object, member);
    const bool is_right =
        json_is_integer(json_object_get(object, member)) && value >= least && value <= most;
    return require(reading, member, is_right) ? value : least;
}

static void require_list(struct reading *reading, const json_t *object, const char *member,
                         size_t least)
{
    const json_t *list = json_object_get(object, member);
    const size_t count = json_array_size(list);
    require(reading, member, json_is_array(list) && count >= least && count <= MOST_ITEMS);
}

static void require_sizes(struct reading *reading, const json_t *object, const char *member,
                          size_t count)
{
    require(reading, member, count >= 1 && count <= 3 && items_at(object, member) == count);
    EACH_AT (size, object, member)
        require(reading, member, json_is_integer(size));
}

static void refuse_file(struct reading *reading, const char *name)
{
    if (errno == ELOOP || errno == EINVAL)
        refuse(reading, "`%.80s` is not a plain file inside it", name);
    else
        refuse(reading, "`%.80s` cannot be read: %s", name, strerror(errno));
}

static void check_file(struct reading *reading, const json_t *entry, json_int_t most)
{
    const char *name = string_at(entry, "file");
    struct os_status status = {0};
    require(reading, "file", *name);
    const json_int_t size = require_number(reading, entry, "size", 0, most);
    const int file = reading->is_refused ? -1 : capture_open_file(reading->folder, entry);
    if (file < 0)
        refuse_file(reading, name);
    else if (!os_stream_status(file, &status) || (json_int_t)status.size != size)
        refuse(reading, "it is %s: `%.80s` has %lld bytes, and should have %lld%s",
               (json_int_t)status.size < size ? "truncated" : "damaged", name,
               (long long)status.size, size,
               ends_with(name, ".cl")
                   ? "; if it was edited or its line ends were changed, restore it, and "
                     "give a new source with `clsan replay --source`"
                   : "");
    os_close(file);
    if (reading->is_refused || !reading->verifies || !json_object_get(entry, "xxh3"))
        return;
    json_auto_t *found = capture_copy_file(reading->folder, entry, NULL, "");
    if (strcmp(string_at(found, "xxh3"), string_at(entry, "xxh3")) != 0)
        refuse(reading, "it is damaged: `%.80s` does not match its checksum", name);
}

bool option_has_path(const char *option)
{
    return !starts_with(option, "-D") &&
           (strchr(option, '/') || strstr(option, "..") || starts_with(option, "-I") ||
            starts_with(option, "-i") || starts_with(option, "-X") || *option == '@');
}

/* Drivers split options in their own ways, so a quoted value must hide no other option. */
static void check_options(struct reading *reading, const char *options)
{
    SCOPED struct text words = {0};
    options_split(options, &words);
    for (struct span list = span_of(&words), word; fields_take(&list, &word);)
        if (option_has_path(word.bytes) || strstr(word.bytes, " -I") || strstr(word.bytes, " -i") ||
            strstr(word.bytes, " -X"))
            refuse(reading, "its build option `%.80s` could reach outside it", word.bytes);
}

static void check_unit(struct reading *reading, const json_t *unit)
{
    const json_t *entry = json_object_get(unit, "source");
    SCOPED struct text source = {0};
    check_file(reading, entry, LARGEST_CAPTURE_TEXT);
    check_options(reading, string_at(unit, "options"));
    if (!reading->is_refused)
        capture_read_file(reading->folder, entry, &source);
    for (struct directives at = {.rest = span_of(&source)}; next_directive(&at);)
        if (is_inclusion(&at))
            refuse(reading, "line %d of `%.80s` includes a file from outside it", at.line,
                   string_at(entry, "file"));
}

static void check_image(struct reading *reading, const json_t *image, json_int_t size)
{
    json_int_t bytes = image_pixel_bytes(image);
    require_sizes(reading, image, "lengths", 3);
    require_number(reading, image, "type", 0x10F1, 0x10F6);
    EACH_AT (item, image, "lengths") {
        const json_int_t length = json_integer_value(item);
        require(reading, "lengths", length >= 1 && !__builtin_mul_overflow(bytes, length, &bytes));
    }
    require(reading, "image", bytes == size);
}

static void check_contents(struct reading *reading, const json_t *entry, json_int_t size)
{
    if (entry)
        check_file(reading, entry, require_number(reading, entry, "size", size, size));
}

static void check_memory(struct reading *reading, const json_t *memory)
{
    const json_int_t size = integer_at(memory, "size");
    require(reading, "kind", word_in(string_at(memory, "kind"), "buffer svm image"));
    if (size > reading->room)
        refuse(reading, "its memory objects are larger than this machine's memory");
    reading->room -= require_number(reading, memory, "size", 1, reading->room);
    check_contents(reading, json_object_get(memory, "before"), size);
    check_contents(reading, json_object_get(memory, "after"), size);
    require_number(reading, memory, "flags", 0, 7);
    if (strcmp(string_at(memory, "kind"), "image") == 0)
        check_image(reading, json_object_get(memory, "image"), size);
}

static void check_element(struct reading *reading, const json_t *element)
{
    const json_int_t size = require_number(reading, element, "size", 1, LARGEST_ELEMENT);
    require_list(reading, element, "fields", 1);
    EACH_AT (field, element, "fields") {
        const json_int_t each = scalar_bytes(string_at(field, "type"));
        if (require(reading, "fields", each))
            require_number(reading, field, "count", 0,
                           (size - require_number(reading, field, "offset", 0, size)) / each);
    }
}

static void check_argument(struct reading *reading, const json_t *argument, const json_t *memories)
{
    const char *kind = string_at(argument, "kind"), *hex = string_at(argument, "bytes");
    if (json_object_get(argument, "element"))
        check_element(reading, json_object_get(argument, "element"));
    if (strcmp(kind, "value") == 0) {
        require(reading, "bytes",
                *hex && strlen(hex) % 2 == 0 && !hex[strspn(hex, "0123456789abcdef")]);
    } else if (strcmp(kind, "local") == 0) {
        require_number(reading, argument, "size", 0, LARGEST_ELEMENT);
    } else if (strcmp(kind, "memory") == 0) {
        const json_int_t last = (json_int_t)json_array_size(memories) - 1;
        const size_t memory = (size_t)require_number(reading, argument, "memory", 0, last);
        const json_int_t size = integer_at(json_array_get(memories, memory), "size");
        require_number(reading, argument, "flags", 0, 7);
        const json_int_t offset = require_number(reading, argument, "offset", 0, size);
        require_number(reading, argument, "size", 0, size - offset);
    } else {
        require(reading, "kind", word_in(kind, "null sampler"));
    }
}

static void check_launch(struct reading *reading, const json_t *capture)
{
    const json_t *range = json_object_get(capture, "range");
    const size_t dimensions = items_at(range, "global");
    require(reading, "kernel", *string_at(capture, "kernel"));
    require_sizes(reading, range, "global", dimensions);
    require_sizes(reading, range, "offset", dimensions);
    if (json_object_get(range, "local"))
        require_sizes(reading, range, "local", dimensions);
    require_list(reading, capture, "memory", 0);
    require_list(reading, capture, "arguments", 0);
    EACH_AT (memory, capture, "memory")
        check_memory(reading, memory);
    EACH_AT (argument, capture, "arguments")
        check_argument(reading, argument, json_object_get(capture, "memory"));
}

static void check_capture(struct reading *reading, const json_t *capture)
{
    const json_int_t version = integer_at(capture, "version");
    if (strcmp(string_at(capture, "format"), CAPTURE_FORMAT) != 0)
        refuse(reading, "its " CAPTURE_FILE " is not that of a clsan capture");
    if (version > CAPTURE_VERSION)
        refuse(reading,
               "it is of format version %lld, and this clsan reads up to %d; use a newer clsan",
               version, CAPTURE_VERSION);
    require_number(reading, capture, "version", 1, CAPTURE_VERSION);
    require_list(reading, capture, "units", 1);
    check_options(reading, string_at(capture, "link_options"));
    EACH_AT (unit, capture, "units")
        check_unit(reading, unit);
    if (json_object_get(capture, "kernel") || json_object_get(capture, "range"))
        check_launch(reading, capture);
    json_auto_t *sum = capture_checksum(capture);
    if (json_object_get(capture, "xxh3") && !json_equal(sum, json_object_get(capture, "xxh3")))
        refuse(reading, "it is damaged: " CAPTURE_FILE " does not match its checksum; if you "
                        "changed it, remove its last `xxh3`");
}

static json_t *parse(struct reading *reading, const json_t *entry)
{
    SCOPED struct text text = {0};
    json_error_t error;
    capture_read_file(reading->folder, entry, &text);
    const struct span json = without_byte_order_mark(span_of(&text));
    json_t *capture = json_loadb(json.bytes, json.length, 0, &error);
    if (!capture)
        refuse(reading, "it is damaged or truncated: " CAPTURE_FILE ", line %d: %s", error.line,
               error.text);
    return capture;
}

json_t *capture_open(const char *folder, bool verifies, struct text *problem)
{
    struct reading reading = {folder, verifies, false, (json_int_t)os_physical_memory(), problem};
    json_auto_t *entry = json_pack("{ss}", "file", CAPTURE_FILE), *capture = NULL;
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
    check_capture(&reading, capture);
    if (reading.is_refused)
        return NULL;
    /* Without a launch these are not checked, so nothing may use them. */
    if (!json_object_get(capture, "kernel")) {
        json_object_del(capture, "memory");
        json_object_del(capture, "arguments");
    }
    return json_incref(capture);
}
