/* Captures: folders as docs/captures.md has them. In memory, a capture is its capture.json. */
#pragma once
#include "base/json.h"

#define CAPTURE_FILE "capture.json"
#define CAPTURE_FORMAT "clsan capture"

enum { CAPTURE_VERSION = 1, LARGEST_CAPTURE_TEXT = 64 << 20 };

/* Gives a capture whose members fit together, and whose files are there with their sizes. With
 * `verifies`, their checksums are right too. Else NULL, and `problem` says why. */
json_t *capture_open(const char *folder, bool verifies, struct text *problem);

/* Opens the regular file that an entry names, following no link; or gives -1. */
int capture_open_file(const char *folder, const json_t *entry);

bool capture_read_file(const char *folder, const json_t *entry, struct text *contents);

/* Whether an option could make a compiler read or write a file. */
bool option_has_path(const char *option);

/* A file that is written in pieces. With no folder, it is only summed. */
struct capture_file {
    int stream, error;
    size_t size;
    void *sum;
    const char *name;
};

struct capture_file capture_file_begin(const char *folder, const char *name);
void capture_file_add(struct capture_file *file, struct span bytes);

/* Gives the file's entry, or NULL with errno. */
json_t *capture_file_end(struct capture_file *file);

json_t *capture_write_file(const char *folder, const char *name, struct span contents);

/* Copies the file of an entry under a name of the caller's, and gives the new entry. With no folder
 * `to`, it only gives the entry that the file should have. */
json_t *capture_copy_file(const char *from, const json_t *entry, const char *to, const char *name);

/* Writes capture.json in one step, with its format, version and checksum. */
bool capture_save(const char *folder, json_t *capture);

/* The checksum that a capture.json should have. */
json_t *capture_checksum(const json_t *capture);

/* The name for the capture of a launch, such as "0001-project". */
struct text capture_name(long long launch, const char *kernel);

/* Renames a whole capture to FOLDER/NAME, or to NAME-2 and so on. Appends the path. */
bool capture_publish(const char *draft, const char *folder, const char *name, struct text *path);

/* What a capture keeps of a finding. */
json_t *captured_finding(const json_t *finding);
