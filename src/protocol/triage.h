/* What the user chose about other devices and captures. */
#pragma once
#include "limits/profile.h"

#include <linux/limits.h>

/* Set for a clsan that another one runs. */
#define TRIAL_VARIABLE "CLSAN_TRIAL"

enum { MOST_CHOSEN_LAUNCHES = 16 };

struct triage_settings {
    struct profile profile;
    unsigned device;         /* 1 + the number of the only one that the program sees, or 0 */
    char captures[PATH_MAX]; /* an absolute path, or nothing */
    char captured_kernels[1024];
    unsigned capture_limit; /* 0 for the default */
    double build_seconds;   /* 0 for the default */
    /* For `clsan compare`. Each launch's checksums are added to the file, and the
     * launches with these numbers, which count from 1, are captured. */
    char digests[PATH_MAX];
    unsigned long long chosen[MOST_CHOSEN_LAUNCHES];
    bool is_trial; /* clsan itself runs this, so a crash is not looked into */
};
