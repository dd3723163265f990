#include "report/python/frames.h"

#include "os/file.h"
#include "protocol/session.h"
#include "report/paths.h"

static bool is_python(const json_t *frame)
{
    return json_object_get(frame, "file");
}

bool has_python_frames(const json_t *stack)
{
    return is_python(json_array_get(stack, json_array_size(stack) - 1));
}

/* Windows has it in a folder that is called just Lib. */
static bool is_in_standard_library(const char *path)
{
    const char *folder = strstr(path, "/Lib/");
    SCOPED struct text landmark =
        text_new("%.*s/Lib/os.py", folder ? (int)(folder - path) : 0, path);
    return strstr(path, "/lib/python3") || strstr(path, "/lib64/python3") ||
           (folder && os_path_is(text_string(&landmark), OS_EXISTS));
}

bool add_package_name(struct text *name, const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *within = strstr(path, folders[i]);
        if (within) {
            within += strlen(folders[i]);
            text_add_bytes(name, within, strcspn(within, "/."));
            return true;
        }
    }
    const bool is_standard = is_in_standard_library(path) || starts_with(path, "<frozen ");
    const bool is_generated = *path == '<' && !starts_with(path, "<stdin") &&
                              !starts_with(path, "<ipython-input") &&
                              !starts_with(path, "<python-input");
    text_add(name, is_standard ? "python" : is_generated ? "generated" : "");
    return is_standard || is_generated;
}

/* Libraries run code as "<string>", and so does `python -c`. */
bool add_package_of_frame(struct text *name, const json_t *stack, size_t index)
{
    const json_t *frame = json_array_get(stack, index);
    const char *path = string_at(frame, is_python(frame) ? "file" : "module");
    const bool is_command =
        strcmp(path, "<string>") == 0 &&
        strcmp(string_at(json_array_get(stack, json_array_size(stack) - 1), "file"), path) == 0;
    return !is_command && add_package_name(name, path);
}

size_t first_own_python_frame(const json_t *stack)
{
    SCOPED struct text name = {0};
    EACH_ITEM (frame, stack)
        if (is_python(frame) && !add_package_of_frame(&name, stack, frame_index))
            return frame_index;
    return json_array_size(stack);
}

/* A notebook's cells are files in the session's folder. */
json_t *shown_python_path(const char *path)
{
    return *session_folder() && starts_with(path, session_folder())
               ? json_textf("%s", os_file_name(path))
               : shown_path(NULL, path);
}

/* A native frame is of use only if it is in an extension of the user's own, and has a line. */
static json_t *own_native_frames(const json_t *stack, json_t *(*symbolise_native)(const json_t *))
{
    json_auto_t *native = json_array();
    json_t *own = json_array();
    SCOPED struct text name = {0};
    EACH_ITEM (frame, stack)
        if (!is_python(frame) && !add_package_of_frame(&name, stack, frame_index))
            json_array_append(native, frame);
    json_auto_t *frames = symbolise_native(native);
    EACH_ITEM (frame, frames)
        if (integer_at(frame, "line") > 0)
            json_array_append(own, frame);
    return own;
}

/* Where none is the user's own, as in the tests of an installed package, none is marked. */
json_t *python_host(const json_t *stack, json_t *(*symbolise_native)(const json_t *))
{
    const bool has_own = first_own_python_frame(stack) < json_array_size(stack);
    json_t *own = own_native_frames(stack, symbolise_native);
    json_auto_t *others = json_array();
    EACH_ITEM (frame, stack) {
        SCOPED struct text package = {0};
        if (!is_python(frame))
            continue;
        const bool is_others = has_own && add_package_of_frame(&package, stack, frame_index);
        json_array_append_new(is_others ? others : own,
                              json_pack("{ss so sI ss ss*}", "function",
                                        string_at(frame, "function"), "file",
                                        shown_python_path(string_at(frame, "file")), "line",
                                        integer_at(frame, "line"), "module", "python", "package",
                                        is_others ? text_string(&package) : NULL));
    }
    json_array_extend(own, others);
    return own;
}
