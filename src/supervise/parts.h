/* Where clsan's other files are: in ../lib/clsan, from the command's own folder. */
#pragma once
#include <linux/limits.h>

#define REWRITER_FILE "clsan-rewrite"
#define TRIAL_FILE "clsan-trial"
#define REPLAY_FILE "clsan-replay"
#define LINT_FILE "clsan-lint"
#define PRELOAD_FILE "libclsan-preload.so"
#define AUDIT_FILE "libclsan-audit.so"

struct path {
    char bytes[PATH_MAX];
};

/* If the file is missing, it says so and exits. */
struct path part_path(const char *file);

struct path command_path(void);
