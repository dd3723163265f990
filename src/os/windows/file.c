#include "os/windows/handles.h"
#include "os/windows/wide.h"

#include "os/process.h"

#include <ctype.h>
#include <errno.h>
#include <ntsecapi.h>

#define UNIQUE_PART "XXXXXX"

enum { MOST_TRIES = 100 };

/* Windows counts in tenths of a microsecond, from 1601. */
static int64_t nanoseconds_of(FILETIME time)
{
    const uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (int64_t)((ticks - UINT64_C(116444736000000000)) * 100);
}

/* A pipe or a device has no number, so its handle stands for that. */
bool os_stream_status(int stream, struct os_status *status)
{
    BY_HANDLE_FILE_INFORMATION found;
    const DWORD type = GetFileType(handle_of(stream));
    *status = (struct os_status){0};
    if (type == FILE_TYPE_CHAR || type == FILE_TYPE_PIPE) {
        status->number = (uintptr_t)handle_of(stream);
        return true;
    }
    if (!succeeded(GetFileInformationByHandle(handle_of(stream), &found)))
        return false;
    *status = (struct os_status){(uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
                                 nanoseconds_of(found.ftLastWriteTime), found.dwVolumeSerialNumber,
                                 (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow,
                                 !(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)};
    return true;
}

/* A file or a folder. */
static int open_any(const char *path, DWORD access)
{
    HANDLE file = open_shared(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return file ? stream_of(file) : -1;
}

bool os_path_status(const char *path, struct os_status *status)
{
    const int stream = open_any(path, FILE_READ_ATTRIBUTES);
    *status = (struct os_status){0};
    const bool is_known = stream >= 0 && os_stream_status(stream, status);
    os_close(stream);
    return is_known;
}

static bool is_named_as_a_program(const char *path)
{
    static const char *const extensions[] = {".exe", ".com", ".bat", ".cmd"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < ARRAYSIZE(extensions); i++)
        if (_stricmp(dot, extensions[i]) == 0)
            return true;
    return false;
}

bool os_path_is(const char *path, unsigned properties)
{
    wchar_t *wide WIDE_FREED = os_wide_path(path);
    const DWORD attributes = GetFileAttributesW(wide);
    if (!succeeded(attributes != INVALID_FILE_ATTRIBUTES))
        return false;
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY) &&
        (properties & OS_FOLDER || (properties & OS_RUNNABLE && !is_named_as_a_program(path)))) {
        errno = properties & OS_FOLDER ? ENOTDIR : EACCES;
        return false;
    }
    const DWORD access = (properties & OS_READABLE ? FILE_READ_DATA : 0) |
                         (properties & OS_WRITABLE ? FILE_WRITE_DATA : 0);
    const int stream = access ? open_any(path, access) : -1;
    os_close(stream);
    return !access || stream >= 0;
}

/* Names ignore case. */
static void fill_with_random_letters(char *end)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz234567";
    const size_t count = strlen(UNIQUE_PART);
    RtlGenRandom(end - count, count);
    for (char *at = end - count; at < end; at++)
        *at = letters[(unsigned char)*at % strlen(letters)];
}

/* The folders that clsan uses are the user's own, and what is made there is as private. */
bool os_replace_file(const char *path, const void *bytes, size_t length, bool is_runnable)
{
    (void)is_runnable;
    char *draft OS_FREED = os_format("%s." UNIQUE_PART, path);
    if (!draft)
        return false;
    fill_with_random_letters(draft + strlen(draft));
    HANDLE file = open_shared(draft, GENERIC_WRITE, CREATE_NEW, 0);
    if (!file)
        return false;
    const bool is_written = os_write(stream_of(file), bytes, length);
    if (os_close(stream_of(file)) && is_written && os_rename(draft, path))
        return true;
    const int reason = errno;
    os_remove(draft);
    errno = reason;
    return false;
}

bool os_rename(const char *from, const char *to)
{
    wchar_t *old WIDE_FREED = os_wide_path(from), *new WIDE_FREED = os_wide_path(to);
    const bool replaces = !os_path_is(from, OS_FOLDER);
    return succeeded(MoveFileExW(old, new, replaces ? MOVEFILE_REPLACE_EXISTING : 0));
}

bool os_remove(const char *path)
{
    wchar_t *wide WIDE_FREED = os_wide_path(path);
    return succeeded(os_path_is(path, OS_FOLDER) ? RemoveDirectoryW(wide) : DeleteFileW(wide));
}

void os_touch(const char *path)
{
    FILETIME now;
    const int stream = open_any(path, FILE_WRITE_ATTRIBUTES);
    GetSystemTimeAsFileTime(&now);
    SetFileTime(handle_of(stream), NULL, NULL, &now);
    os_close(stream);
}

bool os_make_folder(const char *path, bool is_private)
{
    (void)is_private;
    wchar_t *wide WIDE_FREED = os_wide_path(path);
    if (succeeded(CreateDirectoryW(wide, NULL)))
        return true;
    /* For a drive's root, the answer is that access is denied. */
    const int reason = errno;
    errno = os_path_is(path, OS_EXISTS) ? EEXIST : reason;
    return false;
}

bool os_make_unique_folder(char *path)
{
    for (int i = 0; i == 0 || (i < MOST_TRIES && errno == EEXIST); i++) {
        fill_with_random_letters(path + strlen(path));
        if (os_make_folder(path, true))
            return true;
    }
    return false;
}

void os_remove_folder(const char *path)
{
    wchar_t *wide WIDE_FREED = os_wide_path(path);
    const DWORD kind = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT;
    if ((GetFileAttributesW(wide) & kind) == FILE_ATTRIBUTE_DIRECTORY)
        OS_EACH_NAME (name, path) {
            char *inner OS_FREED = os_format("%s/%s", path, name);
            if (inner)
                os_remove_folder(inner);
        }
    os_remove(path);
}

/* It leaves room for the empty name that ends the list. */
static char *with_name(char *names, size_t *length, const wchar_t *wide)
{
    char *name OS_FREED = os_narrow(wide);
    const size_t size = name ? strlen(name) + 1 : 0;
    char *longer = name ? realloc(names, *length + size + 1) : NULL;
    if (!longer) {
        free(names);
        return NULL;
    }
    memcpy(longer + *length, name, size);
    *length += size;
    longer[*length] = '\0';
    return longer;
}

char *os_list_folder(const char *path)
{
    WIN32_FIND_DATAW entry;
    size_t length = 0;
    char *pattern OS_FREED = os_format("%s/*", path);
    wchar_t *wide WIDE_FREED = pattern ? os_wide_path(pattern) : NULL;
    HANDLE listing =
        FindFirstFileExW(wide, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0);
    if (!succeeded(listing != INVALID_HANDLE_VALUE))
        return NULL;
    char *names = calloc(1, 1);
    do {
        if (names && wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            names = with_name(names, &length, entry.cFileName);
    } while (FindNextFileW(listing, &entry));
    FindClose(listing);
    return names;
}

static bool has_drive(const char *path)
{
    return isalpha((unsigned char)*path) && path[1] == ':';
}

bool os_is_absolute(const char *path)
{
    return *path == '/' || *path == '\\' || has_drive(path);
}

const char *os_file_name(const char *path)
{
    const char *name = path + (has_drive(path) ? 2 : 0);
    for (const char *separator; (separator = strpbrk(name, "/\\"));)
        name = separator + 1;
    return name;
}

void os_use_slashes(char *path)
{
    while ((path = strchr(path, '\\')))
        *path = '/';
}

/* The drivers of some disks in memory cannot give a final path. */
char *os_real_path(const char *path)
{
    wchar_t real[OS_PATH_BYTES], *wide WIDE_FREED = os_wide_path(path);
    const int stream = open_any(path, FILE_READ_ATTRIBUTES);
    if (stream < 0)
        return NULL;
    DWORD length = GetFinalPathNameByHandleW(handle_of(stream), real, ARRAYSIZE(real), 0);
    os_close(stream);
    if (!length)
        length = GetFullPathNameW(wide, ARRAYSIZE(real), real, NULL);
    if (length && length < ARRAYSIZE(real))
        return os_path_of(real);
    errno = ENAMETOOLONG;
    return NULL;
}

char *os_working_folder(void)
{
    wchar_t folder[OS_PATH_BYTES];
    const DWORD length = GetCurrentDirectoryW(ARRAYSIZE(folder), folder);
    return succeeded(length && length < ARRAYSIZE(folder)) ? os_path_of(folder) : NULL;
}

bool os_change_folder(const char *path)
{
    wchar_t *wide WIDE_FREED = os_wide(path);
    return succeeded(SetCurrentDirectoryW(wide));
}

const char os_temporary_variable[] = "TMP";

const char *os_temporary_folder(void)
{
    static _Atomic(char *) known;
    wchar_t folder[MAX_PATH + 2] = L".\\";
    if (!known) {
        GetTempPathW(ARRAYSIZE(folder), folder);
        folder[wcslen(folder) - 1] = L'\0';
        known = os_path_of(folder);
    }
    return known ? known : ".";
}

char *os_cache_folder(const char *name)
{
    char *base OS_FREED = os_variable("LOCALAPPDATA");
    errno = ENOENT;
    if (!base || !os_is_absolute(base))
        return NULL;
    os_use_slashes(base);
    return os_format("%s/%s", base, name);
}
