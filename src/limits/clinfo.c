/* Reads what clinfo prints: Debian's as text, --raw or --json, and AMD's. */

#include "base/json.h"
#include "limits/listing.h"
#include "os/strings.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* PowerShell's `>` writes UTF-16, with its mark. */
static void add_as_utf8(struct span contents, struct text *text)
{
    if (!starts_with(contents.bytes, "\xff\xfe") && !starts_with(contents.bytes, "\xfe\xff")) {
        text_add_bytes(text, contents.bytes, contents.length);
        return;
    }
    const size_t room = 2 * contents.length;
    char *to = text_grow(text, room);
    if (to)
        os_to_utf8("UTF-16", contents.bytes, contents.length, to, room);
}

/* Takes off what pasting adds or changes, and the "[POCL/0]" of --raw.  */
static void clean_line(const char *at, struct text *line)
{
    const char *end = at + strcspn(at, "\r\n");
    bool is_spaced = false;

    for (; at < end; at++) {
        const char *close = !line->length && *at == '[' ? memchr(at, ']', end - at) : NULL;
        if (starts_with(at, BYTE_ORDER_MARK)) {
            at += strlen(BYTE_ORDER_MARK) - 1;
        } else if (isspace((unsigned char)*at) || starts_with(at, NO_BREAK_SPACE)) {
            at += *at == *NO_BREAK_SPACE;
            is_spaced = line->length;
        } else if (close) {
            at = close;
        } else if (line->length || !strchr(">`", *at)) {
            text_format(line, "%s%c", is_spaced ? " " : "", *at);
            is_spaced = false;
        }
    }
}

static void take_text(struct listing *listing, const char *text)
{
    for (; *text; text = next_line(text)) {
        SCOPED struct text line = {0};
        clean_line(text, &line);
        listing->line++;
        listing_take(listing, text_string(&line));
    }
    listing_end_device(listing);
}

/* Each member becomes a line of --raw. */
static void take_members(struct listing *listing, json_t *object)
{
    EACH_MEMBER (name, value, object) {
        SCOPED struct text line = text_new("%s ", name);
        if (json_is_string(value))
            text_add(&line, json_string_value(value));
        else
            text_add_json(&line, value, JSON_COMPACT | JSON_ENCODE_ANY);
        listing_take(listing, text_string(&line));
    }
}

static void take_json(struct listing *listing, const char *text)
{
    json_error_t error;
    json_auto_t *root = json_loads(text, JSON_DISABLE_EOF_CHECK, &error);
    if (!root)
        text_format(listing->problem, "its JSON is damaged or cut short: %s, in line %d of it",
                    error.text, error.line);
    EACH_AT (platform, root, "platforms")
        take_members(listing, platform);
    EACH_AT (platform, root, "devices") {
        EACH_AT (device, platform, "online") {
            take_members(listing, device);
            listing_end_device(listing);
        }
    }
}

bool read_clinfo(struct span contents, struct text *profiles, struct text *problem)
{
    struct listing listing = {.profiles = profiles, .problem = problem};
    SCOPED struct text text = {0};
    add_as_utf8(contents, &text);
    /* Some drivers pad a name with NULs. */
    for (size_t i = 0; i < text.length; i++)
        text.bytes[i] = (char)(text.bytes[i] ? text.bytes[i] : ' ');
    const char *start = text_string(&text);
    if (strstr(start, "\"CL_DEVICE_NAME\"") && strchr(start, '{'))
        take_json(&listing, strchr(start, '{'));
    else
        take_text(&listing, start);
    if (!problem->length && !profiles->length && listing.first_lack.length)
        text_format(problem, "it lists no device in full: %s; save all that `clinfo` prints",
                    listing.first_lack.bytes);
    else if (!problem->length && !profiles->length)
        text_add(problem, "it lists no device as clinfo does; save what `clinfo` prints, with no "
                          "option or with --raw or --json");
    text_free(&listing.first_lack);
    return !problem->length;
}
