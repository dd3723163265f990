/* The files of a capture. */
#include "base/files.h"
#include "capture/capture.h"

#include <xxhash.h>

enum { COPY_BYTES = 1 << 20, MOST_SUFFIXES = 100000 };

static int open_in(const char *folder, const char *name, enum os_opening opening)
{
    SCOPED struct text path = text_new("%s/%s", folder, name);
    return os_open(text_string(&path), opening);
}

int capture_open_file(const char *folder, const json_t *entry)
{
    const char *name = string_at(entry, "file");
    if (os_file_name(name) == name)
        return open_in(folder, name, OS_TO_READ_PLAIN);
    errno = EINVAL;
    return -1;
}

bool capture_read_file(const char *folder, const json_t *entry, struct text *contents)
{
    const int file = capture_open_file(folder, entry);
    const bool is_read = file >= 0 && read_all(file, LARGEST_CAPTURE_TEXT, contents);
    os_close(file);
    return is_read;
}

struct capture_file capture_file_begin(const char *folder, const char *name)
{
    struct capture_file file = {.stream = -1, .sum = XXH3_createState(), .name = name};
    if (folder)
        file.stream = open_in(folder, name, OS_TO_REWRITE);
    if (!file.sum || (folder && file.stream < 0))
        file.error = errno;
    else
        XXH3_64bits_reset(file.sum);
    return file;
}

void capture_file_add(struct capture_file *file, struct span bytes)
{
    if (file->error)
        return;
    file->size += bytes.length;
    XXH3_64bits_update(file->sum, bytes.bytes, bytes.length);
    if (file->stream >= 0 && !write_all(file->stream, bytes))
        file->error = errno;
}

json_t *capture_file_end(struct capture_file *file)
{
    if (!os_close(file->stream))
        file->error = errno;
    json_t *entry =
        file->error
            ? NULL
            : json_pack("{ss sI so}", "file", file->name, "size", (json_int_t)file->size, "xxh3",
                        json_sprintf("%016llx", (unsigned long long)XXH3_64bits_digest(file->sum)));
    XXH3_freeState(file->sum);
    errno = file->error;
    return entry;
}

json_t *capture_write_file(const char *folder, const char *name, struct span contents)
{
    struct capture_file file = capture_file_begin(folder, name);
    capture_file_add(&file, contents);
    return capture_file_end(&file);
}

json_t *capture_copy_file(const char *from, const json_t *entry, const char *to, const char *name)
{
    const int source = capture_open_file(from, entry);
    if (source < 0)
        return NULL;
    struct capture_file file = capture_file_begin(to, name);
    char *block = malloc(COPY_BYTES);
    ptrdiff_t got = -1;
    while (block && !file.error && (got = os_read(source, block, COPY_BYTES)) > 0)
        capture_file_add(&file, (struct span){block, (size_t)got});
    if (got < 0 && !file.error)
        file.error = errno;
    free(block);
    os_close(source);
    return capture_file_end(&file);
}

json_t *capture_checksum(const json_t *capture)
{
    SCOPED struct text text = {0};
    json_auto_t *rest = json_copy((json_t *)capture);
    json_object_del(rest, "xxh3");
    text_add_json(&text, rest, JSON_COMPACT | JSON_SORT_KEYS);
    return json_sprintf("%016llx", (unsigned long long)XXH3_64bits(text.bytes, text.length));
}

bool capture_save(const char *folder, json_t *capture)
{
    json_auto_t *whole = json_pack("{ss si}", "format", CAPTURE_FORMAT, "version", CAPTURE_VERSION);
    SCOPED struct text text = {0}, draft = text_new("%s/unfinished", folder);
    SCOPED struct text path = text_new("%s/" CAPTURE_FILE, folder);
    json_object_update(whole, capture);
    json_object_set_new(whole, "xxh3", capture_checksum(whole));
    text_add_json(&text, whole, JSON_INDENT(2));
    text_add(&text, "\n");
    json_auto_t *entry =
        text.failed ? NULL : capture_write_file(folder, "unfinished", span_of(&text));
    return entry && os_rename(text_string(&draft), text_string(&path));
}

static struct text plain_name(const char *name)
{
    char plain[80];
    snprintf(plain, sizeof plain, "%s", name);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at >= 128 || (!isalnum((unsigned char)*at) && *at != '-'))
            *at = '_';
    return text_new("%s", plain);
}

struct text capture_name(long long launch, const char *kernel)
{
    SCOPED struct text name = text_new("%04lld-%s", launch, kernel);
    return plain_name(text_string(&name));
}

/* A rename does not replace a folder that has files, nor another user's in /tmp. */
bool capture_publish(const char *draft, const char *folder, const char *name, struct text *path)
{
    SCOPED struct text plain = plain_name(name);
    for (int count = 1; count < MOST_SUFFIXES; count++) {
        text_free(path);
        text_format(path, "%s/%s", folder, text_string(&plain));
        if (count > 1)
            text_format(path, "-%d", count);
        if (os_rename(draft, text_string(path)))
            return true;
        if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR && errno != EPERM)
            break;
    }
    return false;
}

json_t *captured_finding(const json_t *finding)
{
    const json_t *place = item_at(finding, "source", 0);
    return json_pack("{ss ss ss ss sI sO*}", "kind", string_at(finding, "kind"), "severity",
                     string_at(finding, "severity"), "message", string_at(finding, "message"),
                     "file", string_at(place, "file"), "line", integer_at(place, "line"),
                     "occurrence", json_object_get(finding, "occurrence"));
}
