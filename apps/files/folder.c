#include "files/folder.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"
#include "files/picture.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

bool is_folder(const char *path)
{
    DIR *folder = opendir(path);
    return folder && !closedir(folder);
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

// By each number in turn, and then by the letters.
static int compare_numbered(const void *one, const void *other)
{
    const char *const first = *(char *const *)one, *const second = *(char *const *)other;
    const char *a = first, *b = second;
    while (*(a += strcspn(a, digits)) && *(b += strcspn(b, digits))) {
        a += strspn(a, "0");
        b += strspn(b, "0");
        const size_t length = strspn(a, digits), other_length = strspn(b, digits);
        if (length != other_length)
            return length < other_length ? -1 : 1;
        const int order = strncmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return strcmp(first, second);
}

// Takes the next, or gives NULL.
static const char *next_picture(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && picture_format_of(entry->d_name))
            return entry->d_name;
    return NULL;
}

char **folder_list_pictures(const char *path, size_t *count)
{
    DIR *folder = opendir(path);
    if (!folder)
        fail_with_errno("%s", path);
    size_t room = 0;
    while (next_picture(folder))
        room++;
    rewinddir(folder);
    char **paths = allocate(room, sizeof *paths);
    *count = 0;
    for (const char *name; *count < room && (name = next_picture(folder));)
        paths[(*count)++] = formatted("%s/%s", path, name);
    closedir(folder);
    if (!*count)
        fail("%s: the folder has no pictures", path);
    qsort(paths, *count, sizeof *paths, compare_numbered);
    for (size_t i = 0; i < *count; i++)
        if (!differ_only_in_digits(paths[0], paths[i]))
            fail("%s: %s and %s are not of one numbered series; give each series its own folder",
                 path, file_name(paths[0]), file_name(paths[i]));
    return paths;
}
