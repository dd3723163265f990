#include "files/folder.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "files/picture.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char digits[] = "0123456789";

bool is_folder(const char *path)
{
    struct stat about;
    return !stat(path, &about) && S_ISDIR(about.st_mode);
}

static int is_picture(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && picture_format_of(entry->d_name);
}

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, digits);
        b += strspn(b, digits);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

char **folder_list_pictures(const char *path, size_t *count)
{
    struct dirent **entries;
    const int found = scandir(path, &entries, is_picture, versionsort);
    if (found < 0)
        fail("%s: %m", path);
    if (!found)
        fail("%s: the folder has no pictures", path);
    *count = (size_t)found;
    char **paths = allocate(*count, sizeof *paths);
    for (size_t i = 0; i < *count; i++) {
        if (!differ_only_in_digits(entries[0]->d_name, entries[i]->d_name))
            fail("%s: %s and %s are not of one numbered series; give each series its own folder",
                 path, entries[0]->d_name, entries[i]->d_name);
        paths[i] = formatted("%s/%s", path, entries[i]->d_name);
    }
    for (size_t i = 0; i < *count; i++)
        free(entries[i]);
    free(entries);
    return paths;
}
