/* What the user chose about which launches are checked, and what is done at a finding. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

enum { LONGEST_PATTERN = 4095, MOST_LAUNCH_RANGES = 32 };

/* The same for every place that compiles --kernel's pattern. */
#define PATTERN_FLAGS (REG_EXTENDED | REG_NOSUB)

struct reporting_settings {
    char kernels[LONGEST_PATTERN + 1]; /* empty for all */
    /* The launches of those kernels count from 1. With no range, all are chosen. */
    struct launch_range {
        unsigned long long first, last;
    } ranges[MOST_LAUNCH_RANGES];
    unsigned range_count;
    bool breaks;
    bool times_commands;
    bool draws_pictures; /* of the kernels' source, and of where their faults lie */
};

struct reporting_state {
    atomic_ullong numbered;          /* launches whose kernel was chosen */
    atomic_ullong left_out;          /* launches that were not chosen; they are excused too */
    atomic_ullong activities, timed; /* numbers that are given out, and commands: see timing.h */
    /* For --break: see session_send. */
    atomic_ullong pauses_asked, pauses_answered, stops_owed;
};
