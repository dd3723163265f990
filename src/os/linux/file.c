#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(OS_RUNNABLE == X_OK && OS_WRITABLE == W_OK && OS_READABLE == R_OK, "access's bits");
_Static_assert(OS_PATH_BYTES >= PATH_MAX, "any path must fit");

static bool convert(int result, const struct stat *found, struct os_status *status)
{
    *status = (struct os_status){0};
    if (result != 0)
        return false;
    const uint64_t modified = (uint64_t)found->st_mtim.tv_sec * 1000000000 + found->st_mtim.tv_nsec;
    *status = (struct os_status){(uint64_t)found->st_size, (int64_t)modified, found->st_dev,
                                 found->st_ino, S_ISREG(found->st_mode)};
    return true;
}

bool os_path_status(const char *path, struct os_status *status)
{
    struct stat found;
    return convert(stat(path, &found), &found, status);
}

bool os_stream_status(int stream, struct os_status *status)
{
    struct stat found;
    return convert(fstat(stream, &found), &found, status);
}

bool os_path_is(const char *path, unsigned properties)
{
    struct stat found;
    if (properties & OS_FOLDER && (stat(path, &found) != 0 || !S_ISDIR(found.st_mode)))
        return false;
    return access(path, (int)(properties & ~OS_FOLDER)) == 0;
}

bool os_replace_file(const char *path, const void *bytes, size_t length, bool is_runnable)
{
    char *draft;
    if (asprintf(&draft, "%s.XXXXXX", path) < 0)
        return false;
    const int stream = mkostemp(draft, O_CLOEXEC);
    const bool is_written = stream >= 0 && os_write(stream, bytes, length) &&
                            (!is_runnable || fchmod(stream, 0700) == 0);
    const bool is_done = os_close(stream) && is_written && rename(draft, path) == 0;
    if (!is_done && stream >= 0)
        unlink(draft);
    free(draft);
    return is_done;
}

bool os_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool os_remove(const char *path)
{
    return remove(path) == 0;
}

void os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool os_make_folder(const char *path, bool is_private)
{
    return mkdir(path, is_private ? 0700 : 0777) == 0;
}

bool os_make_unique_folder(char *path)
{
    return mkdtemp(path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status, (void)type, (void)where;
    remove(path);
    return 0;
}

void os_remove_folder(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *os_list_folder(const char *path)
{
    char *names = NULL;
    size_t length;
    DIR *listing = opendir(path);
    if (!listing)
        return NULL;
    FILE *out = open_memstream(&names, &length);
    for (const struct dirent *entry; out && (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            fwrite(entry->d_name, 1, strlen(entry->d_name) + 1, out);
    closedir(listing);
    return out && fclose(out) == 0 ? names : NULL;
}

bool os_is_absolute(const char *path)
{
    return *path == '/';
}

const char *os_file_name(const char *path)
{
    return basename(path);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): on Windows it changes */
void os_use_slashes(char *path)
{
    (void)path;
}

char *os_real_path(const char *path)
{
    return realpath(path, NULL);
}

char *os_working_folder(void)
{
    return get_current_dir_name();
}

bool os_change_folder(const char *path)
{
    return chdir(path) == 0;
}

static const char *folder_in(const char *variable)
{
    const char *folder = getenv(variable);
    return folder && os_is_absolute(folder) ? folder : NULL;
}

const char os_temporary_variable[] = "TMPDIR";

const char *os_temporary_folder(void)
{
    const char *chosen = folder_in(os_temporary_variable);
    return chosen ? chosen : "/tmp";
}

char *os_cache_folder(const char *name)
{
    const char *chosen = folder_in("XDG_CACHE_HOME"), *base = chosen ? chosen : folder_in("HOME");
    char *path;
    errno = ENOENT;
    return base && asprintf(&path, "%s/%s%s", base, chosen ? "" : ".cache/", name) >= 0 ? path
                                                                                        : NULL;
}
