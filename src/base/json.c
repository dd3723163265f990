#include "base/json.h"

#include "os/strings.h"

json_t *json_text(struct span bytes)
{
    json_t *string = json_stringn(bytes.bytes, bytes.length);
    char *clean = string ? NULL : malloc(bytes.length + 1);
    if (clean)
        string = json_stringn(clean,
                              os_to_utf8("UTF-8", bytes.bytes, bytes.length, clean, bytes.length));
    free(clean);
    return string;
}

json_t *json_textf(const char *format, ...)
{
    SCOPED struct text text = {0};
    TEXT_ADD_ARGUMENTS(&text, format);
    return json_text(span_of(&text));
}

const char *string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

json_int_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static int add_piece(const char *bytes, size_t length, void *text)
{
    text_add_bytes(text, bytes, length);
    return 0;
}

void text_add_json(struct text *text, const json_t *value, size_t flags)
{
    if (json_dump_callback(value, add_piece, text, flags) != 0)
        text->failed = true;
}
