#include "os/windows/console.h"
#include "os/windows/handles.h"
#include "os/windows/wide.h"

#include <errno.h>
#include <stdatomic.h>

enum { MOST_AT_ONCE = 16 << 20 };

static bool is_link(HANDLE file)
{
    FILE_ATTRIBUTE_TAG_INFO found;
    return GetFileInformationByHandleEx(file, FileAttributeTagInfo, &found, sizeof found) &&
           found.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           IsReparseTagNameSurrogate(found.ReparseTag);
}

/* A file in a cloud's folder is a reparse point too, and must be opened in the usual way. */
static bool names_a_link(const char *path)
{
    HANDLE file = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                              FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS);
    const bool is_one = file && is_link(file);
    if (file)
        CloseHandle(file);
    return is_one;
}

int os_open(const char *path, enum os_opening opening)
{
    static const struct {
        DWORD access, creation;
    } ways[] = {[OS_TO_READ] = {GENERIC_READ, OPEN_EXISTING},
                [OS_TO_READ_PLAIN] = {GENERIC_READ, OPEN_EXISTING},
                [OS_TO_UPDATE] = {GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING},
                [OS_TO_APPEND] = {(FILE_GENERIC_WRITE & ~FILE_WRITE_DATA) | FILE_READ_ATTRIBUTES,
                                  OPEN_ALWAYS},
                [OS_TO_REWRITE] = {GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_ALWAYS}};
    if ((opening == OS_TO_READ_PLAIN || opening == OS_TO_REWRITE) && names_a_link(path)) {
        errno = ELOOP;
        return -1;
    }
    HANDLE file = open_shared(path, ways[opening].access, ways[opening].creation, 0);
    if (file && (opening != OS_TO_READ_PLAIN || GetFileType(file) == FILE_TYPE_DISK))
        return stream_of(file);
    const int reason = errno;
    const bool is_folder = !file && os_path_is(path, OS_FOLDER);
    if (file)
        CloseHandle(file);
    errno = !file && !is_folder ? reason : opening == OS_TO_READ_PLAIN ? EINVAL : EISDIR;
    return -1;
}

int os_open_temporary(const void *bytes, size_t length)
{
    static atomic_uint count;
    char *path OS_FREED =
        os_format("%s/clsan-%lu-%u.tmp", os_temporary_folder(), GetCurrentProcessId(), count++);
    HANDLE file = path ? open_shared(path, GENERIC_READ | GENERIC_WRITE, CREATE_ALWAYS,
                                     FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE)
                       : NULL;
    const int stream = file ? stream_of(file) : -1;
    if (stream < 0 || (os_write(stream, bytes, length) && os_rewind(stream)))
        return stream;
    os_close(stream);
    return -1;
}

/* A pipe of messages gives a long one in parts, and ends at an empty one: see channel.c. */
ptrdiff_t os_read(int stream, void *bytes, size_t room)
{
    DWORD got = 0;
    if (stream == OS_INPUT && os_is_terminal(stream))
        return read_console(handle_of(stream), bytes, room);
    const BOOL is_read =
        ReadFile(handle_of(stream), bytes, room < MOST_AT_ONCE ? room : MOST_AT_ONCE, &got, NULL);
    const DWORD error = is_read ? 0 : GetLastError();
    return succeeded(is_read || error == ERROR_BROKEN_PIPE || error == ERROR_MORE_DATA)
               ? (ptrdiff_t)got
               : -1;
}

bool os_write(int stream, const void *bytes, size_t length)
{
    if (GetFileType(handle_of(stream)) == FILE_TYPE_CHAR && os_is_terminal(stream))
        return write_console(handle_of(stream), bytes, length);
    for (size_t done = 0; done < length;) {
        DWORD put = length - done < MOST_AT_ONCE ? length - done : MOST_AT_ONCE;
        if (!succeeded(WriteFile(handle_of(stream), (const char *)bytes + done, put, &put, NULL)))
            return false;
        done += put;
    }
    return true;
}

bool os_rewind(int stream)
{
    return succeeded(SetFilePointerEx(handle_of(stream), (LARGE_INTEGER){0}, NULL, FILE_BEGIN));
}

/* A handle that only appends may not change its file's length. */
bool os_truncate(int stream)
{
    const int whole =
        stream_of(ReOpenFile(handle_of(stream), GENERIC_WRITE,
                             FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0));
    const bool is_done = whole >= 0 && succeeded(SetEndOfFile(handle_of(whole)));
    return os_close(whole) && is_done;
}

bool os_is_terminal(int stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode);
}

bool os_close(int stream)
{
    return stream < 0 || succeeded(CloseHandle(handle_of(stream)));
}
