/* Gets into each process that the program starts. */
#include "inject/windows/imports.h"
#include "inject/windows/own.h"
#include "os/file.h"
#include "os/windows/wide.h"

/* The environment as it was at the start. */
static const wchar_t *first_block;

#define EACH_VARIABLE(entry, block) \
    for (const wchar_t *entry = block; *(entry); (entry) += wcslen(entry) + 1)

/* The entry that begins with the first `length` characters of `start`, or NULL. */
static const wchar_t *entry_in(const wchar_t *block, const wchar_t *start, size_t length)
{
    EACH_VARIABLE(entry, block)
    if (_wcsnicmp(entry, start, length) == 0)
        return entry;
    return NULL;
}

static char *value_in(const wchar_t *block, const wchar_t *name_and_sign)
{
    const wchar_t *entry = entry_in(block, name_and_sign, wcslen(name_and_sign));
    return entry ? os_narrow(entry + wcslen(name_and_sign)) : NULL;
}

static size_t length_of(const wchar_t *block)
{
    size_t length = 0;
    while (block[length])
        length += wcslen(block + length) + 1;
    return length;
}

/* A wide copy of a block of either width, with `room` zeros after it. */
static wchar_t *copy_of(const void *block, bool is_wide, size_t room)
{
    size_t length = is_wide ? length_of(block) : 0;
    while (!is_wide && ((const char *)block)[length])
        length += strlen((const char *)block + length) + 1;
    wchar_t *copy = calloc(length + room, sizeof *copy);
    if (copy && is_wide)
        wmemcpy(copy, block, length);
    else if (copy)
        MultiByteToWideChar(CP_ACP, 0, block, (int)length, copy, (int)length);
    return copy;
}

/* A child that is given an environment of its own gets clsan's variables too. */
static wchar_t *childs_block(const void *given, DWORD flags)
{
    wchar_t *own = given ? NULL : GetEnvironmentStringsW();
    wchar_t *block = given || own
                         ? copy_of(given ? given : own, own || flags & CREATE_UNICODE_ENVIRONMENT,
                                   length_of(first_block) + 2)
                         : NULL;
    if (own)
        FreeEnvironmentStringsW(own);
    if (!block || entry_in(block, L"" LIBRARY_VARIABLE "=", sizeof LIBRARY_VARIABLE))
        return block;
    EACH_VARIABLE(entry, first_block)
    if (_wcsnicmp(entry, L"" VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0 &&
        !entry_in(block, entry, wcscspn(entry, L"=") + 1))
        wmemcpy(block + length_of(block), entry, wcslen(entry));
    return block;
}

/* It frees the block. That names the session, which is another if this process is a clsan. */
static BOOL finish(BOOL is_made, wchar_t *block, DWORD flags, const PROCESS_INFORMATION *made)
{
    const DWORD error = GetLastError();
    char *library OS_FREED = value_in(block, L"" LIBRARY_VARIABLE "=");
    char *missed OS_FREED = value_in(block, L"" MISSED_VARIABLE "=");
    if (is_made && library)
        inject_into(made, library, missed);
    if (is_made && !(flags & CREATE_SUSPENDED))
        ResumeThread(made->hThread);
    free(block);
    SetLastError(error);
    return is_made;
}

/* The four functions differ in the width of their strings, and in a token before the rest. */
#define PARAMETERS                                                                     \
    const void *program, void *line, void *of_process, void *of_thread, BOOL inherits, \
        DWORD flags, void *environment, const void *folder, void *startup,             \
        PROCESS_INFORMATION *made
#define ARGUMENTS(flags, environment) \
    program, line, of_process, of_thread, inherits, flags, environment, folder, startup, made
#define CREATE(function, ...)                                                                  \
    wchar_t *block = childs_block(environment, flags);                                         \
    return !block ? function(__VA_ARGS__ ARGUMENTS(flags, environment))                        \
                  : finish(function(__VA_ARGS__ ARGUMENTS(                                     \
                               flags | CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, block)), \
                           block, flags, made)

static BOOL(WINAPI *as_user_narrow)(HANDLE, PARAMETERS),
    (WINAPI * as_user_wide)(HANDLE, PARAMETERS);

static BOOL WINAPI create_narrow(PARAMETERS)
{
    CREATE(CreateProcessA);
}

static BOOL WINAPI create_wide(PARAMETERS)
{
    CREATE(CreateProcessW);
}

static BOOL WINAPI create_as_user_narrow(HANDLE token, PARAMETERS)
{
    CREATE(as_user_narrow, token, );
}

static BOOL WINAPI create_as_user_wide(HANDLE token, PARAMETERS)
{
    CREATE(as_user_wide, token, );
}

void hook_children(void)
{
    static const struct hook hooks[] = {
        {"CreateProcessA", (void *)create_narrow, NULL, true},
        {"CreateProcessW", (void *)create_wide, NULL, true},
        {"CreateProcessAsUserA", (void *)create_as_user_narrow, (void **)&as_user_narrow, true},
        {"CreateProcessAsUserW", (void *)create_as_user_wide, (void **)&as_user_wide, true},
        {0}};
    first_block = GetEnvironmentStringsW();
    if (first_block)
        hook_imports(hooks);
}
