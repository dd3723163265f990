#pragma once
#include "os/clock.h"
#include "protocol/session.h"

#define attempt compilation
#define attempts compilations
#define ATTEMPT_SLOTS COMPILATION_SLOTS
#define ATTEMPT_FOLDER COMPILATION_FOLDER
#define ATTEMPT_STACK COMPILATION_STACK
#define SHUNNED_SHELF CRASHING_TWINS
#define whereabouts_map(folder, makes) session
#define monotonic_seconds os_seconds
