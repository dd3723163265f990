/* Runs a helper process under a time limit, in a folder that is removed when clsan ends. */
#pragma once
#include "base/text.h"
#include "os/process.h"

struct child {
    const char *const *arguments;
    const char *folder;   /* to run in; its file `log` gets what the child prints */
    const char *variable; /* NAME=VALUE, or NULL */
    int signalled;        /* a process that clsan's signals are passed on to meanwhile, or 0 */
    double seconds;
    const char *start_file;   /* if set, the time counts from when this file has its first byte */
    void (*tick)(void *data); /* if set, called a few times a second */
    void *data;

    struct os_ending ending;
    bool is_late;
};

/* False if it could not be started, or if the user has interrupted clsan. */
bool run_child(struct child *child);

/* The signal with which the user has interrupted clsan, or 0. */
int interruption(void);

/* The same, for one that has come while no child ran. */
int look_for_interruption(void);

/* If that is Ctrl-C, it lets children run again, and gives true. */
bool forget_ctrl_c(void);

/* Appends the path of a new, empty folder. On failure it says why, and exits. */
void make_scratch(struct text *path);

/* Appends the contents of a small file in a folder, if it is there. */
void read_in(const char *folder, const char *name, struct text *contents);
