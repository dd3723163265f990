// A stack as many scanners write it: a folder with a numbered picture file for each page.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_folder(const char *path);

// The paths of its pictures, in the order of their numbers. Fails unless the names differ only in
// their digits. The caller frees each path, and the list.
char **folder_list_pictures(const char *path, size_t *count);
